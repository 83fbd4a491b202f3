package stack

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

func (r *reader) readCompose(file string) {
	for _, service := range r.tree(file, document.YAML).Get("services").Members() {
		r.add(Image, imageName(service.Value.Get("image").Scalar()), file)
		environment := service.Value.Get("environment")
		for _, variable := range environment.Members() {
			r.addVariable(variable.Key, file)
		}
		for _, setting := range environment.Strings() {
			r.addVariable(leadingName(setting, "_"), file)
		}
		build := service.Value.Get("build")
		if context := cmp.Or(build.Scalar(), build.Get("context").Scalar()); context != "" {
			r.addMembers(path.Dir(file), []string{context})
		}
	}
}

// composeVariable matches ${VARIABLE} and ${VARIABLE:-default}, and captures the default.
var composeVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}-]*-?([^}]*)\}?`) })

// imageName drops the tag and digest, and takes the default of each variable.
func imageName(image string) string {
	image, _, _ = strings.Cut(composeVariable().ReplaceAllString(image, "$1"), "@")
	folder, name := path.Split(image)
	name, _, _ = strings.Cut(name, ":")
	return strings.ToLower(folder + name)
}

// readEnv is by hand because it must step over values without keeping, expanding or quoting them.
func (r *reader) readEnv(file string) {
	for rest := r.text(file); rest != ""; {
		line := strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(rest, " \t"), "export "), " \t")
		name := leadingName(line, "_")
		rest = strings.TrimLeft(line[len(name):], " \t")
		if name != "" && (strings.HasPrefix(rest, "=") || strings.HasPrefix(rest, ": ")) {
			r.addVariable(name, file)
			rest = afterQuoted(strings.TrimLeft(rest[1:], " \t"))
		}
		_, rest, _ = strings.Cut(rest, "\n")
	}
}

// afterQuoted steps over a quoted value, whose lines could pass for settings.
func afterQuoted(text string) string {
	if text == "" || !strings.ContainsRune("\"'`", rune(text[0])) {
		return text
	}
	for i := 1; i < len(text); i++ {
		if text[i] == text[0] {
			return text[i:]
		}
		if text[i] == '\\' && text[0] == '"' {
			i++
		}
	}
	return text
}

// addVariable drops the prefixes by which frameworks pass a variable to the browser.
func (r *reader) addVariable(name, file string) {
	name = strings.ToUpper(name)
	for _, prefix := range []string{"NEXT_PUBLIC_", "EXPO_PUBLIC_", "NUXT_", "PUBLIC_", "VITE_", "REACT_APP_", "VUE_APP_", "GATSBY_"} {
		name = strings.TrimPrefix(name, prefix)
	}
	r.add(Variable, name, file)
}

func (r *reader) readServerless(file string) {
	if cloud := r.tree(file, document.YAML).Get("provider", "name").Scalar(); cloud != "" {
		r.add(Dependency, "serverless["+cloud+"]", file)
	}
}
