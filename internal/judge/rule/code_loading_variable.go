package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var codeLoadingVariable = Rule{
	ID: "code-loading-variable", Severity: Medium,
	Summary: "loads other code through a variable",
	Fires:   "`NODE_OPTIONS` with `--require`, `--import` or a loader, `LD_PRELOAD`, `BASH_ENV`, and their like for Bun, Java, Ruby, Perl and .NET. `PYTHONPATH` or `PYTHONHOME` on a downloaded package.",
	Quiet:   "Options that load nothing, such as `--max-old-space-size`, and `PYTHONPATH` on a local script.",
	Why:     "That code runs with the server's rights, though the command line does not show it and no pin covers it.",
	Advice:  "Remove the variable, or check what it loads and ignore the finding.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		var findings []Finding
		for _, v := range append(Variables(s), s.Launch.Env...) {
			if s.Transport != client.Stdio || !LoadsCode(v, s.Launch) {
				continue
			}
			finding := Finding{Subject: v.Name, Message: v.Name + " loads code that the command line does not show", Remedy: "remove " + v.Name + ", unless you know what it loads"}
			finding.Command = onEntry(s, "set", "--unset", v.Name)
			for value := range s.With(client.Env) {
				if value.Name == v.Name && value.Node != nil {
					finding.Pos = value.Node.Pos
				}
			}
			findings = append(findings, finding)
		}
		return oncePerSubject(findings)
	},
}

// Variables lists those that an entry gives its server, beside any on its command line.
func Variables(s *inventory.Server) []launch.Variable {
	var variables []launch.Variable
	for value := range s.With(client.Env) {
		if !value.Unread {
			variables = append(variables, launch.Variable{Name: value.Name, Value: value.Text, Forwarded: value.From != ""})
		}
	}
	return variables
}

// loadingOptions lists how the words of a variable start that load code. An empty one stands for any value.
func loadingOptions(name string) []string {
	switch strings.ReplaceAll(strings.ToUpper(name), "-", "_") {
	case "NODE_OPTIONS", "NPM_CONFIG_NODE_OPTIONS":
		return []string{"-r", "--require", "--import", "--loader", "--experimental-loader", "--experimental_loader"}
	case "BUN_OPTIONS":
		return []string{"-r", "--require", "--import", "--preload"}
	case "JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS":
		return []string{"-javaagent", "-agentpath", "-agentlib", "-Xbootclasspath"}
	case "RUBYOPT":
		return []string{"-r"}
	case "PERL5OPT":
		return []string{"-M", "-m", "-d"}
	case "LD_PRELOAD", "LD_AUDIT", "DYLD_INSERT_LIBRARIES", "BASH_ENV", "DOTNET_STARTUP_HOOKS", "PYTHONPATH", "PYTHONHOME",
		"NPM_CONFIG_SCRIPT_SHELL", "NPM_CONFIG_CALL", "NPM_CONFIG_PACKAGE":
		return []string{""}
	}
	return nil
}

// MayLoadCode reports whether a variable loads code with some value.
func MayLoadCode(name string) bool { return loadingOptions(name) != nil }

// LoadsCodeByOption reports whether it depends on the value.
func LoadsCodeByOption(name string) bool { return MayLoadCode(name) && loadingOptions(name)[0] != "" }

// LoadsCode reports whether a variable makes a launch run code that its command line does not name.
func LoadsCode(v launch.Variable, l launch.Launch) bool {
	options := loadingOptions(v.Name)
	switch {
	case options == nil:
		return false
	case strings.HasPrefix(strings.ToUpper(v.Name), "PYTHON") && (l.Package == nil || l.Package.Ecosystem == launch.NPM || l.Container != nil):
		// That is how a local script finds its own modules.
		return false
	case options[0] == "":
		return v.Forwarded || strings.TrimSpace(v.Value) != ""
	}
	// Node takes quotes and escapes out before it reads the options.
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, "", `'`, "", `\`, "").Replace(v.Value)) {
		if slices.ContainsFunc(options, func(option string) bool { return strings.HasPrefix(word, option) }) {
			return true
		}
	}
	return false
}
