package smoke

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// ForEntry is the subject of a catalog entry. With placeholders, the variables and arguments that a user
// would supply get made-up values, which is enough for most servers to list their tools.
func ForEntry(m host.Machine, entry catalog.Entry, placeholders bool) Subject {
	subject, err := entrySubject(m, entry)
	if err != nil {
		subject.Unrunnable = probe.Result{}.Line(err.Error())
	}
	subject.Name = secret.Mask(entry.Name)
	if entry.Tools != nil {
		subject.CatalogTools = *entry.Tools
	}
	for i, arg := range subject.Args {
		switch {
		case !strings.HasPrefix(arg, "<") || !strings.HasSuffix(arg, ">"):
		case strings.Contains(arg, "directory") || strings.Contains(arg, "folder"):
			// The server's own empty home will do.
			subject.Args[i] = "."
		case placeholders:
			subject.Args[i] = madeUp(arg)
		default:
			subject.Missing = append(subject.Missing, arg)
		}
	}
	if placeholders {
		for _, name := range entry.RequiredEnv {
			subject.MadeUp = append(subject.MadeUp, name+"="+madeUp(name))
		}
	}
	return subject
}

func entrySubject(m host.Machine, entry catalog.Entry) (Subject, error) {
	if entry.Ecosystem == catalog.Remote {
		t, err := entry.Target()
		return ForTarget(t), err
	}
	words, err := launch.Split(entry.InstallCmd)
	if err != nil || len(words) == 0 {
		return Subject{Unrunnable: "its entry has no command that runs without a shell"}, nil
	}
	return ForCommand(m, words)
}

func madeUp(name string) string {
	name = strings.ToLower(name)
	if slices.ContainsFunc([]string{"url", "uri"}, func(word string) bool { return strings.Contains(name, word) }) {
		return "https://placeholder.invalid"
	}
	return "placeholder"
}
