package managed

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A line is a command line or a URL, judged once for all the entries that have it. Only its words count, and not the
// package that a report names beside them, since the words are what a list admits.
type line struct {
	*lines
	id         int
	words      []string
	url, shown string
	host       client.Host
	// hostile is why it is never started, whatever the lists say.
	hostile    string
	violations []rule.Finding
	free       map[int]bool
}

type lines struct {
	judge judge.Judge
	known map[string]*line
	// denied holds the denied commands that name arguments.
	denied [][]string
}

func newLines(j judge.Judge) *lines {
	all := &lines{judge: j, known: map[string]*line{}}
	for _, p := range j.Policy {
		for _, pattern := range p.Describe().Deny.Commands {
			if words, _ := launch.Split(strings.ReplaceAll(pattern, `\`, "/")); len(words) > 1 {
				all.denied = append(all.denied, words)
			}
		}
	}
	return all
}

// of gives nil for an entry that starts nothing.
func (all *lines) of(row report.Server) *line {
	l, server := &line{lines: all, id: len(all.known)}, client.Portable{Transport: client.Transport(row.Transport)}
	switch {
	case row.IsLocal() && row.Command != "":
		l.words, server.Command, server.Args = append([]string{string(row.Command)}, row.Args...), string(row.Command), row.Args
	case !row.IsLocal() && row.URL != "":
		l.url, server.URL = string(row.URL), string(row.URL)
	default:
		return nil
	}
	key := fmt.Sprintf("%q%s", l.words, l.url)
	if all.known[key] != nil {
		return all.known[key]
	}
	all.known[key], l.shown, l.free = l, cmp.Or(l.url, launch.Join(l.words)), map[int]bool{}
	for _, f := range all.judge.AgainstInstall("", server) {
		if f.Rule.Is(rule.Hostile) {
			l.hostile = cmp.Or(l.hostile, f.Rule.ID+": "+f.Message)
		}
	}
	for _, f := range all.judge.Policy.Judge(policy.Subject{Command: server.Command, Args: server.Args, URL: l.url}) {
		l.violations = append(l.violations, rule.PolicyViolation.Complete(f))
	}
	l.host = all.permittedHost(l.url)
	return l
}

// permittedHost is a URL's host and port, if the policy permits those.
func (all *lines) permittedHost(address string) client.Host {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || strings.ContainsAny(u.Host, "*$") || len(all.judge.Policy.Judge(policy.Subject{URL: u.Scheme + "://" + u.Host})) > 0 {
		return client.Host{}
	}
	usual := "443"
	if u.Scheme == "http" || u.Scheme == "ws" {
		usual = "80"
	}
	return client.Host{Name: strings.ToLower(strings.TrimSuffix(u.Host, ":"+u.Port())), Port: cmp.Or(u.Port(), usual)}
}

// strangers are what a user might put in a word's place, to make it name another file, host, option or command.
var strangers = []string{"unlisted", "/../../../../../../../../../../../../unlisted", "https://unlisted.invalid/", ".invalid/", "--unlisted", "x & unlisted"}

// isFree tries strangers in word i. Each must leave what runs as it is, and the policy content.
func (l *line) isFree(i int) bool {
	if _, tried := l.free[i]; !tried {
		l.free[i] = !l.decides(i) && !l.changesWithAStranger(i)
	}
	return l.free[i]
}

// decides covers what no stranger would show: the program, a script's text, and a word that a denied command spells out.
func (l *line) decides(i int) bool {
	if l.words == nil {
		return false
	}
	parsed := launch.Parse(l.words[0], l.words[1:])
	if i == 0 || parsed.Unsplit || parsed.Script != nil {
		return true
	}
	ownFrom := len(l.words) - len(parsed.Args)
	return slices.ContainsFunc(l.denied, func(pattern []string) bool {
		names := func(word string) bool { return client.Match(launch.ProgramName(pattern[0]), launch.ProgramName(word)) }
		return i-ownFrom+1 < len(pattern) && slices.ContainsFunc(l.words, names)
	})
}

func (l *line) changesWithAStranger(i int) bool {
	refuses := func(s policy.Subject) bool { return len(l.judge.Policy.Judge(s)) > 0 }
	if l.words == nil {
		return slices.ContainsFunc(strangers, func(stranger string) bool { return refuses(policy.Subject{URL: filled(l.url, stranger)}) })
	}
	words, runs := slices.Clone(l.words), essence(l.words)
	return slices.ContainsFunc(strangers, func(stranger string) bool {
		words[i] = filled(l.words[i], stranger)
		return essence(words) != runs || refuses(policy.Subject{Command: words[0], Args: words[1:]})
	})
}

// filled puts a text in place of a word's references and masked parts, or else of all of it.
func filled(word, text string) string {
	changed := client.Replace(strings.ReplaceAll(word, secret.Hidden, text), func(client.Reference, string) string { return text })
	if changed == word {
		return text
	}
	return changed
}

// essence is what a command line runs, without the values that it passes on.
func essence(words []string) string {
	l := launch.Parse(words[0], words[1:])
	parts := []string{l.Launcher, l.Program}
	for _, pkg := range l.Packages() {
		parts = append(parts, pkg.Key(), pkg.Version)
	}
	for _, w := range l.Wrappers {
		parts = append(parts, w.Name)
	}
	return strings.Join(slices.Concat(parts, l.Options, l.Chains, l.Dangers), "\x00")
}
