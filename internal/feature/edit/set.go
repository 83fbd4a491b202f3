package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Adjustment is what the user asks to change in every copy of a server.
type Adjustment struct {
	// Env gives NAME or NAME=VALUE, and never a secret.
	Env, Unset          []string
	AddArgs, RemoveArgs []string
	// Paths gives OLD=NEW for each file or folder that has moved.
	Paths []string
	// Command and URL replace what an entry starts or reaches.
	Command []string
	URL     string
	// Tools is just AllTools to lift the filter.
	Tools        []string
	StartTimeout time.Duration
}

// AllTools stands for every tool of a server, also those that it adds later.
const AllTools = "*"

// Check finds the mistakes that show without a look at any entry.
func (a Adjustment) Check(m host.Machine) error {
	if err := checkEnv(m, a.Env); err != nil {
		return err
	}
	isPattern := func(tool string) bool { return tool == "" || strings.Contains(tool, AllTools) }
	isSetToo := func(word string) bool { return slices.Contains(a.Unset, settingOf(word).Name) }
	switch {
	case len(a.Env)+len(a.Unset)+len(a.AddArgs)+len(a.RemoveArgs)+len(a.Paths)+len(a.Command)+len(a.URL)+len(a.Tools) == 0 && a.StartTimeout == 0:
		return mistakef("say what to change: --env, --unset, --add-arg, --remove-arg, --path, --url, --tools, --start-timeout, --into-project, or a command after --")
	case slices.ContainsFunc(a.Unset, func(name string) bool { return name == "" || strings.Contains(name, "=") }):
		return mistakef("--unset takes a variable's name")
	case slices.ContainsFunc(a.Env, isSetToo):
		return mistakef("--env and --unset name the same variable")
	case slices.ContainsFunc(a.Tools, isPattern) && !a.liftsFilter():
		return mistakef("--tools takes the names of tools, or '*' alone for all of them")
	case a.StartTimeout != 0 && a.StartTimeout < time.Second:
		return mistakef("few servers start within %s; give --start-timeout with its unit, such as 60s", a.StartTimeout)
	}
	return cmp.Or(checkPaths(a.Paths), checkTarget(m, a.Command, a.URL), checkArgs(m, a.AddArgs, 0, len(a.AddArgs)))
}

func (a Adjustment) liftsFilter() bool { return slices.Equal(a.Tools, []string{AllTools}) }

// Set edits every copy of a server in place. A copy that cannot take the whole change is left out.
func (e *Editor) Set(name string, a Adjustment) error {
	e.lineage.inPlace = true
	copies, err := e.copiesToAdjust(name)
	if err != nil {
		return err
	}
	listed, err := e.listedTools(copies, a)
	if err != nil {
		return err
	}
	if err := e.checkLimit(copies, a.StartTimeout); err != nil {
		return err
	}
	inv, before := e.scan()
	e.Unfinished = slices.ContainsFunc(inv.Files, func(file *inventory.File) bool { return file.Err != nil && file.Owned() })
	known := e.objections(name)
	var reasons []string
	for i, s := range copies {
		refusal, err := e.attempt(func() error {
			// One text that two clients read takes one spelling, and the filter of each.
			isRepeat := slices.ContainsFunc(copies[:i], func(other *inventory.Server) bool { return sameEntry(other, s) })
			if err := e.adjust(s, a, listed[s], isRepeat); err != nil {
				return err
			}
			return refuse("the change would bring:", newAmong(e.objections(name), known))
		})
		if err != nil {
			return err
		}
		if refusal != nil {
			e.leaveOut(name, s.Client.ID, refusal.reason)
			reasons = append(reasons, fmt.Sprintf("%s in %s: %s", s.Label(), e.machine.Display(s.File.File), refusal.reason))
		}
	}
	if len(reasons) == len(copies) {
		return refusef("%s", strings.Join(reasons, "\n"))
	}
	// An entry that was refused before may be edited, since that is how it is mended.
	for _, s := range e.inventory().Named(name) {
		for _, violation := range e.judge.Over(s).AgainstEntry(s) {
			e.notef("the policy still refuses %s: %s", s.Label(), judge.Told(violation))
		}
	}
	_, after := e.scan()
	for _, finding := range newAmong(after, before) {
		e.notef("%s: %s; %s", finding.Rule.ID, finding.Message, finding.Remedy)
	}
	return nil
}

// copiesToAdjust adds those that a client borrows from another's file. The user's come first, as a project's build on them.
func (e *Editor) copiesToAdjust(name string) ([]*inventory.Server, error) {
	copies, err := e.copiesToEdit(name)
	if err != nil {
		return nil, err
	}
	for _, s := range e.inventory().ByReader().Named(name) {
		isKnown := func(other *inventory.Server) bool { return other.Client == s.Client && sameEntry(other, s) }
		if s.Source.Borrowed && !slices.ContainsFunc(copies, isKnown) {
			copies = append(copies, s)
		}
	}
	slices.SortStableFunc(copies, func(a, b *inventory.Server) int { return cmp.Compare(len(a.Workspace), len(b.Workspace)) })
	return copies, nil
}

func (e *Editor) adjust(s *inventory.Server, a Adjustment, listed []string, onlyTools bool) error {
	if !onlyTools {
		if err := e.adjustLaunch(s, a); err != nil {
			return err
		}
	}
	return e.setTools(s, a, listed)
}

func (e *Editor) adjustLaunch(s *inventory.Server, a Adjustment) error {
	if err := e.setCommand(e.asPlanned(s), a.Command); err != nil {
		return err
	}
	if err := e.setURL(e.asPlanned(s), a.URL); err != nil {
		return err
	}
	for _, name := range a.Unset {
		err := e.step("unset "+name+" of "+s.Label(), s.Client, func() error { return e.unsetVariable(e.reread(s), name) })
		if err != nil {
			return err
		}
	}
	for _, word := range a.Env {
		setting := settingOf(word)
		err := e.step("set "+setting.Name+" of "+s.Label(), s.Client, func() error { return e.setVariable(e.reread(s), setting) })
		if err != nil {
			return err
		}
	}
	for _, pair := range a.Paths {
		if err := e.setPath(e.asPlanned(s), pair); err != nil {
			return err
		}
	}
	if err := e.setArgs(e.reread(s), a.AddArgs, a.RemoveArgs); err != nil {
		return err
	}
	return e.setLimit(e.reread(s), a.StartTimeout)
}

// isOverlay reports whether an entry only changes some keys of another, which gets the edit in its place.
func isOverlay(s *inventory.Server) bool {
	return s.Transport == "" && s.Base != nil && foreign(s.Base) == ""
}

// objections lists what install's rules and the policy have against the planned entries of that name.
func (e *Editor) objections(name string) []rule.Finding {
	var findings []rule.Finding
	for _, s := range e.inventory().Named(name) {
		findings = slices.Concat(findings, e.judge.AgainstWriting(s.Merged()), e.judge.AgainstEntry(s.SwitchedOn()))
	}
	return findings
}

// newAmong lists the findings that were not there before, or were less severe.
func newAmong(after, before []rule.Finding) []rule.Finding {
	type key struct{ rule, client, file, name, subject string }
	keyOf := func(f rule.Finding) key { return key{f.Rule.ID, f.Client, f.File, f.Name, f.Subject} }
	known := map[key]rule.Severity{}
	for _, f := range before {
		known[keyOf(f)] = max(known[keyOf(f)], f.Severity)
	}
	return slices.DeleteFunc(after, func(f rule.Finding) bool { return f.Severity <= known[keyOf(f)] })
}

// checkLimit says what works in the clients that have no key for the limit, and refuses if none has one.
func (e *Editor) checkLimit(copies []*inventory.Server, limit time.Duration) error {
	if limit == 0 {
		return nil
	}
	var hints []string
	for _, s := range copies {
		switch own := s.Client.Protocol.Limit; {
		case len(own.Keys) > 0:
		case own.Variable != "":
			hints = append(hints, fmt.Sprintf("%s has no start-up limit in an entry; start it with %s=%d in its environment", s.Client.Name, own.Variable, limit.Milliseconds()))
		default:
			hints = append(hints, s.Client.Name+" has no start-up limit that we know how to set; a server that is installed first starts sooner")
		}
	}
	if len(hints) == len(copies) {
		return refusef("%s", strings.Join(slices.Compact(hints), "\n"))
	}
	e.note(hints...)
	return nil
}

func (e *Editor) setLimit(s *inventory.Server, limit time.Duration) error {
	own := s.Client.Protocol.Limit
	_, now := own.For(s.Entry, e.machine.Getenv)
	isSet := s.Node.Get(now.Key.Name) != nil
	if limit == 0 || now.Key.Name == "" || isSet && now.Time == limit || !isSet && isOverlay(s) {
		return nil
	}
	return e.step(fmt.Sprintf("give %s %g s to start", s.Label(), limit.Seconds()), s.Client, func() error {
		if own.KeysLimitListOnly {
			e.notef("%s applies that to the list of tools, and waits %g s for the handshake whatever an entry says", s.Client.Name, own.Default.Seconds())
		}
		if now.Time > limit {
			e.notef("that is less than the %g s that %s waits now", now.Time.Seconds(), s.Client.Name)
		}
		return e.apply(s.Source, s.SetLimit(now.Key, limit))
	})
}
