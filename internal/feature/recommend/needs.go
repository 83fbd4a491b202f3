package recommend

import (
	_ "embed" // for the needs
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/feature/stack"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

//go:embed needs.txt
var needsText string

// need is one job that a server can do for a project. needs.txt explains the fields.
type need struct {
	part, name             string
	servers                []catalog.Entry
	signs, doubtful        []pattern
	aka                    []string
	covers, hosted, search string
	clis                   []string

	// evidence is what the project shows of it.
	evidence []stack.Sign
}

type pattern struct {
	kind stack.Kind
	text string
}

// needsFor gives every need, with those of its servers that the catalog has.
func needsFor(entries []catalog.Entry) []*need {
	index := make(map[string]int, len(entries))
	for i := range entries {
		index[entries[i].Name] = i
	}
	var needs []*need
	meets := map[string]int{}
	for line := range strings.Lines(needsText) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case line[0] != ' ':
			needs = append(needs, &need{part: words[0], name: words[1]})
		case words[0] == "servers":
			for _, name := range words[1:] {
				if at, found := index[name]; found {
					n := needs[len(needs)-1]
					n.servers = append(n.servers, entries[at])
					meets[name]++
				}
			}
		default:
			needs[len(needs)-1].set(words[0], words[1:])
		}
	}
	for i := range entries {
		if e := &entries[i]; meets[e.Name] == 0 {
			needs = append(needs, &need{part: partOf(e.Category), name: e.Name, servers: entries[i : i+1]})
		}
	}
	for _, n := range needs {
		for i := range n.servers {
			// The signs of a server for several needs do not say which one the project has.
			if meets[n.servers[i].Name] <= 1 {
				n.learn(n.servers[i].Signals)
			}
		}
	}
	return needs
}

func (n *need) set(key string, values []string) {
	switch key {
	case "aka":
		n.aka = values
	case "cli":
		n.clis = values
	case "covers":
		n.covers = values[0]
	case "hosted":
		n.hosted = values[0]
	case "search":
		n.search = values[0]
	default:
		into := &n.signs
		if kind, negated := strings.CutPrefix(key, "not-"); negated {
			key, into = kind, &n.doubtful
		}
		kind := stack.Kind(slices.Index([]string{"dep", "image", "env", "file", "remote"}, key))
		*into = appendPatterns(*into, kind, values, "")
	}
}

// usedCLI is the need's command-line tool, if the project's scripts run it.
func (n *need) usedCLI(project *stack.Project) string {
	for _, name := range n.clis {
		if len(project.Find(stack.Command, name)) > 0 {
			return name
		}
	}
	return ""
}

func (n *need) learn(signals catalog.Signals) {
	n.signs = appendPatterns(n.signs, stack.Dependency, signals.Dependencies, "")
	n.signs = appendPatterns(n.signs, stack.Image, signals.Images, "")
	n.signs = appendPatterns(n.signs, stack.Variable, signals.EnvPrefixes, "*")
	n.signs = appendPatterns(n.signs, stack.File, signals.Files, "")
}

func appendPatterns(patterns []pattern, kind stack.Kind, texts []string, suffix string) []pattern {
	for _, text := range texts {
		patterns = append(patterns, pattern{kind, text + suffix})
	}
	return patterns
}

func partOf(category string) string {
	switch category {
	case "database", "cache", "vector":
		return "db"
	case "infra", "cloud", "deploy", "ci-cd", "vcs":
		return "infra"
	}
	return "need"
}
