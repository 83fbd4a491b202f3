package edit

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// checkVariables catches a secret where a name or a plain value belongs, before anything could show or write it.
func (c *Candidate) checkVariables(m host.Machine) error {
	if err := checkEnv(m, c.Env); err != nil {
		return err
	}
	for _, pair := range c.Headers {
		if header, name, _ := strings.Cut(pair, "="); !isPlainName(header) || !isVariable(m, name) || name != strings.ToUpper(name) {
			return mistakef("--header takes HEADER=VARIABLE, with a variable's name and never its value")
		}
	}
	return nil
}

// checkEnv checks the words of --env, each NAME or NAME=VALUE.
func checkEnv(m host.Machine, words []string) error {
	for _, word := range words {
		name, value, _ := strings.Cut(word, "=")
		if !isVariable(m, name) {
			return mistakef("--env takes a variable's name and never its value alone, which would stay in your shell's history")
		}
		if isSecretLike(m, name, value) {
			return mistakef("--env takes a secret's name and never its value: export it, and pass --env %s", name)
		}
	}
	return nil
}

// isSecretLike errs on the side of caution, and also knows the secrets of this shell by their value.
func isSecretLike(m host.Machine, name, value string) bool {
	const shortest = 8
	return secret.Inline(name, value) || secret.Mask(value) != value || slices.ContainsFunc(m.Environ, func(pair string) bool {
		holder, held, _ := strings.Cut(pair, "=")
		return len(held) >= shortest && strings.Contains(value, held) && secret.Inline(holder, held)
	})
}

// settingOf reads a word of --env. A bare name passes on the user's variable.
func settingOf(word string) client.Setting {
	name, value, hasValue := strings.Cut(word, "=")
	if !hasValue {
		value = client.Refer(name)
	}
	return client.Setting{Name: name, Text: portableText(value)}
}

// portableText takes a reference in the spelling of any client.
func portableText(text string) string {
	return client.Replace(text, func(ref client.Reference, written string) string {
		if ref.Style&(client.EnvColon|client.CurlyEnv) != 0 {
			return client.Refer(ref.Name)
		}
		return written
	})
}

// passedOn lists the variables of --env that come without a value.
func (c *Candidate) passedOn() []string {
	return slices.DeleteFunc(slices.Clone(c.Env), func(word string) bool { return strings.Contains(word, "=") })
}

// isVariable tells a name from a value that is spelled like one, as "--env $TOKEN" may give.
func isVariable(m host.Machine, name string) bool {
	refs := client.References(client.Refer(name))
	if len(refs) != 1 || refs[0].Style != client.Braces || refs[0].Name != name || secret.Mask(name) != name {
		return false
	}
	isValue := slices.ContainsFunc(m.Environ, func(pair string) bool {
		holder, value, _ := strings.Cut(pair, "=")
		return value == name && secret.Inline(holder, value)
	})
	looksRandom := strings.ContainsFunc(name, unicode.IsLower) && strings.ContainsFunc(name, unicode.IsDigit) && !strings.Contains(name, "_")
	return m.Getenv(name) != "" || !isValue && !looksRandom
}

// addVariables sets each variable, or passes it on by reference: in the environment, or to a hosted server in a header.
func (c *Candidate) addVariables() error {
	var names []string
	texts := map[string]string{}
	words := slices.Clone(c.entry.RequiredEnv)
	for _, name := range c.OwnKeys {
		if slices.Contains(c.entry.RequiredEnv, name) {
			words = append(words, name+"="+client.Refer(catalog.OwnKey(name)))
			c.notes = append(c.notes, c.Name+" takes "+name+" from "+catalog.OwnKey(name)+": export a test or restricted one under that name")
		}
	}
	if c.Narrow && c.server.Transport == client.Stdio {
		words = append(words, c.entry.Narrow.Env...)
	}
	for _, word := range append(words, c.Env...) {
		setting := settingOf(word)
		names = lists.AppendNew(names, setting.Name)
		texts[setting.Name] = setting.Text
	}
	if c.server.Transport == client.Stdio {
		if len(c.Headers) > 0 {
			return mistakef("--header is for a hosted server; pass a variable to this one with --env")
		}
		for _, name := range names {
			c.setVariable(name, texts[name])
		}
		return nil
	}
	if len(c.passedOn()) < len(c.Env) {
		return mistakef("a hosted server has no environment; --env names the variable that holds its bearer token")
	}
	if len(c.Env) > 0 || len(c.Headers) > 0 {
		names = c.Env
	}
	if len(names) > 1 || len(c.Words) > 0 {
		return mistakef("a hosted server takes no arguments and one --env, its bearer token; give others as --header HEADER=VARIABLE")
	}
	for _, name := range names {
		c.server.Headers = append(c.server.Headers, client.Setting{Name: "Authorization", Text: "Bearer " + texts[name]})
	}
	for _, pair := range c.Headers {
		header, variable, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(c.server.Headers, func(s client.Setting) bool { return strings.EqualFold(s.Name, header) }) {
			return mistakef("the %s header is given twice", header)
		}
		c.server.Headers = append(c.server.Headers, client.Setting{Name: header, Text: client.Refer(variable)})
	}
	return nil
}

// setVariable also lets the variable into the container, if there is one.
func (c *Candidate) setVariable(name, text string) {
	if slices.ContainsFunc(c.server.Env, func(s client.Setting) bool { return s.Name == name }) {
		return
	}
	c.server.Env = append(c.server.Env, client.Setting{Name: name, Text: text})
	parsed := launch.Parse(c.server.Command, c.server.Args)
	passed := slices.ContainsFunc(parsed.Env, func(v launch.Variable) bool { return v.Name == name })
	if parsed.Container != nil && parsed.Package != nil && parsed.Package.Arg >= 0 && !passed {
		c.server.Args = slices.Insert(c.server.Args, parsed.Package.Arg, "-e", name)
	}
}

// narrow puts the server in the catalog's narrow mode. addVariables sets the mode's variables.
func (c *Candidate) narrow() {
	mode := c.entry.Narrow
	switch {
	case !c.Narrow || mode.Name == "":
		return
	case c.server.Transport == client.Stdio:
		c.server.Args = append(c.server.Args, mode.Args...)
	case c.server.URL == c.entry.URL:
		c.server.URL = cmp.Or(mode.URL, c.server.URL)
	default:
		c.notes = append(c.notes, "the address of "+c.Name+" stays as you gave it; its "+mode.Name+" one is "+mode.URL)
		return
	}
	c.entry = c.entry.Narrowed()
}

// addToolsets sets the server's own filter.
func (c *Candidate) addToolsets() error {
	if c.Toolsets == "" {
		return nil
	}
	kind, name := c.entry.Toolsets.Parse()
	lower := strings.ToLower(name)
	switch {
	case name == "":
		return mistakef("the catalog knows no toolsets for %s; choose tools with --tools, or pass the server's own flag after --", c.Name)
	case name == "-d" || slices.ContainsFunc([]string{"disable", "read-only", "read_only", "slim"}, func(word string) bool { return strings.Contains(lower, word) }):
		return mistakef("the only filter of %s is the %s %s, which takes no list of what to keep; choose tools with --tools", c.Name, kind, name)
	}
	switch kind {
	case catalog.FilterFlag:
		own := len(c.server.Args) - len(launch.Parse(c.server.Command, c.server.Args).Args)
		for i := len(c.server.Args) - 1; i >= own; i-- {
			if arg := c.server.Args[i]; arg == name {
				c.server.Args = slices.Delete(c.server.Args, i, min(i+2, len(c.server.Args)))
			} else if strings.HasPrefix(arg, name+"=") {
				c.server.Args = slices.Delete(c.server.Args, i, i+1)
			}
		}
		c.server.Args = append(c.server.Args, name, c.Toolsets)
	case catalog.FilterVariable:
		c.setVariable(name, c.Toolsets)
	case catalog.FilterHeader:
		c.server.Headers = append(c.server.Headers, client.Setting{Name: name, Text: c.Toolsets})
	case catalog.FilterParameter:
		separator := "?"
		if strings.Contains(c.server.URL, "?") {
			separator = "&"
		}
		c.server.URL += separator + name + "=" + strings.ReplaceAll(url.QueryEscape(c.Toolsets), "%2C", ",")
	}
	return nil
}

// fillPlaceholders puts the user's words where the catalog has <something>, and the rest at the end.
func (c *Candidate) fillPlaceholders(m host.Machine) error {
	words := c.Words
	for i, arg := range c.server.Args {
		if c.Target == "" || !strings.HasPrefix(arg, "<") || !strings.HasSuffix(arg, ">") {
			continue
		}
		switch {
		case i > 0 && secret.SensitiveName(c.server.Args[i-1]) && len(c.passedOn()) > 0:
			c.server.Args[i] = client.Refer(c.passedOn()[0])
		case i > 0 && secret.SensitiveName(c.server.Args[i-1]):
			return mistakef("%s needs a secret as %s; name the variable that holds it with --env NAME", c.Name, c.server.Args[i-1])
		case len(words) > 0:
			c.server.Args[i], words = words[0], words[1:]
		case strings.Contains(arg, "directory") && !c.Global && m.Project != m.Home:
			c.server.Args[i] = client.Refer("workspaceFolder")
			c.notes = append(c.notes, "the server gets the project's folder; name others after --")
		default:
			return mistakef("%s needs %s; give it at the end, as in: mcpvet install %s -- VALUE", c.Name, arg, c.Target)
		}
	}
	c.server.Args = append(c.server.Args, words...)
	return nil
}
