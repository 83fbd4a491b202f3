package edit

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// runFor gives the program and the flags of the "mcpvet run" that an entry is to start through.
func (e *Editor) runFor(s *inventory.Server, change func(*launch.GuardFlags)) (program string, flags launch.GuardFlags, err error) {
	if reason := s.WhyNoRun(); reason != "" {
		return "", flags, &Refusal{reason}
	}
	program, err = lastingPath(e.machine)
	if err != nil {
		return "", flags, err
	}
	if isOfOneVersion(program) {
		e.notef("%s belongs to this version of mcpvet alone; once that is removed, mcpvet guard --all mends the entries", e.machine.Display(program))
	}
	flags = cmp.Or(s.Guard(), &inventory.Guard{}).GuardFlags
	if flags.State != e.machine.StateDir() && filepath.IsAbs(flags.State) && exists(flags.State) && len(s.SecretKeys()) > 0 {
		return "", flags, refusef("its secrets are granted in %s, which is not this mcpvet's state folder", flags.State)
	}
	flags.State, flags.Name = e.machine.StateDir(), s.Label()
	change(&flags)
	return program, flags, e.pointAtPolicy()
}

// putRun puts "mcpvet run" in front of an entry, or changes the flags of the one that is there. It refuses unless the
// client would then get the very same server. To a local entry only words are added, so each that was there keeps its bytes.
func (e *Editor) putRun(s *inventory.Server, change func(*launch.GuardFlags)) error {
	program, flags, err := e.runFor(s, change)
	if err != nil {
		return err
	}
	if s.Transport != client.Stdio {
		return e.putBridge(s, program, flags)
	}
	guard := cmp.Or(s.Guard(), &inventory.Guard{})
	edits := s.ReplaceWords(guard.At, len(guard.Words), flags.Words(program)...)
	if s.Root.At(s.ArgsRoute()) == nil {
		// To give the same bytes back, takeRun must know that the key is ours.
		err = e.amendLedger(func(ledger *disabled.Ledger) {
			ledger.Added = append(slices.DeleteFunc(ledger.Added, e.argsKey(s).Covers), e.argsKey(s))
		})
		if err != nil {
			return err
		}
	}
	return e.rewrapHarmlessly(s, edits)
}

// loosenRun takes a duty from an entry's "mcpvet run", and takes that out once it has none left.
func (e *Editor) loosenRun(s *inventory.Server, change func(*launch.GuardFlags)) error {
	guard := s.Guard()
	flags := guard.GuardFlags
	change(&flags)
	if len(e.dutiesOf(s, flags)) > 0 {
		return e.rewrapHarmlessly(s, s.ReplaceWords(guard.At, len(guard.Words), flags.Words(guard.Words[0])...))
	}
	return e.takeRun(s)
}

// dutiesOf words what an entry needs "mcpvet run" for.
func (e *Editor) dutiesOf(s *inventory.Server, flags launch.GuardFlags) (duties []string) {
	switch record := e.recordOf(s); {
	case record == nil && flags.URL != "" && s.Dialect().NeedsBridge(s.Plain().Transport):
		duties = append(duties, "its URL, which "+s.Client.Name+" cannot reach")
	case record != nil && record.Tools != nil && slices.Equal(*record.Tools, flags.Tools):
		// mcp-remote has a filter of its own.
		flags.Tools = nil
	}
	if flags.Locked {
		duties = append(duties, "its lock")
	}
	if keys := s.Merged().SecretKeys(); len(keys) > 0 {
		duties = append(duties, "its stored secrets ("+strings.Join(keys, ", ")+")")
	}
	if flags.Jail.On {
		duties = append(duties, "its jail")
	}
	if flags.Tools != nil {
		duties = append(duties, "its tool filter")
	}
	if len(flags.Others) > 0 {
		duties = append(duties, "flags that this release does not know")
	}
	return duties
}

func (e *Editor) takeRun(s *inventory.Server) error {
	guard := s.Guard()
	if guard.URL != "" {
		return e.uncross(s)
	}
	edits := s.ReplaceWords(guard.At, len(guard.Words))
	ledger, err := e.ledger()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(ledger.Added, e.argsKey(s).Covers) {
		if len(s.Plain().Args) == 0 {
			edits[len(edits)-1] = document.Delete(s.ArgsRoute())
		}
		err = e.amendLedger(func(ledger *disabled.Ledger) { ledger.Added = slices.DeleteFunc(ledger.Added, e.argsKey(s).Covers) })
		if err != nil {
			return err
		}
	}
	return e.rewrapHarmlessly(s, edits)
}

func (e *Editor) argsKey(s *inventory.Server) disabled.Addition {
	return disabled.Addition{File: e.machine.Stored(cmp.Or(s.Source.ParkedFrom, s.Source).File), Route: s.ArgsRoute()}
}

// rewrapHarmlessly makes edits to an entry's "mcpvet run", and holds each entry of its name to what it did before:
// another may build on this one, and a list of allowed commands may name its words.
func (e *Editor) rewrapHarmlessly(s *inventory.Server, rounds ...[]document.Edit) error {
	before, revision := e.namesakes(s), e.plan.Revision()
	for _, edits := range rounds {
		if err := e.apply(s.Source, edits...); err != nil {
			return &Refusal{err.Error()}
		}
	}
	if e.plan.Revision() == revision {
		return nil
	}
	for _, now := range e.namesakes(s) {
		at := slices.IndexFunc(before, func(old *inventory.Server) bool { return old.Client == now.Client && sameEntry(old, now) })
		if at < 0 || now.Client != s.Client && !sameEntry(s, now) {
			continue
		}
		harm := e.harmOfRewrapping(before[at], now)
		if harm != "" && !sameEntry(s, now) {
			harm = "the entry in " + e.machine.Display(now.File.File) + " builds on it, and " + harm
		}
		if harm != "" {
			return &Refusal{now.Mask(harm)}
		}
	}
	return nil
}

// namesakes reads the planned entries of one name, and no others.
func (e *Editor) namesakes(s *inventory.Server) []*inventory.Server {
	narrow := *e
	narrow.options.Key = s.Key
	return narrow.inventory().Named(s.Name)
}

// pointAtPolicy lets "mcpvet run" find the user's policy in a client that strips XDG_CONFIG_HOME.
func (e *Editor) pointAtPolicy() error {
	content, err := policy.Pointer(e.machine)
	if err != nil || content == nil {
		return err
	}
	return e.plan.Put(policy.PointerPath(e.machine), document.JSON, content)
}

func (e *Editor) harmOfRewrapping(old, now *inventory.Server) string {
	m := e.machine
	if status := now.Status(); old.Status().State == inventory.Loads && status.State != inventory.Loads {
		return now.Client.Name + " would no longer load it: " + lists.JoinFilled("; ", status.Reason, now.NextStep())
	}
	if old.Off != "" && now.Off == "" {
		return "it is " + old.Off + ", which would no longer hold it back"
	}
	if old.Guard() == nil && !e.adoptsManagers && !slices.Equal(old.SecretKeys(), now.SecretKeys()) {
		return "mcpvet run would take its op:// or pass:// value for a secret to fill in, and so no longer pass it on"
	}
	if was, _ := e.judge.AgainstStart(old); was == "" {
		if reason, _ := e.judge.AgainstStart(now); reason != "" {
			return "it would be " + reason
		}
	}
	was, is := resolve.Entry(m, old.Merged(), m.Project), resolve.Entry(m, now.Merged(), m.Project)
	switch {
	case is.MissingGuard != "" && was.MissingGuard == "":
		return now.Client.Name + " would not find mcpvet at " + is.MissingGuard
	case is.Guard != nil && was.Guard == nil && is.Guard.State != m.StateDir():
		return now.Client.Name + " would take a part of " + m.StateDir() + " for a variable"
	case old.IsBridged() != now.IsBridged():
		return harmOfCrossing(now, was, is)
	case was.MissingProgram != "":
	case was.Path != is.Path || !slices.Equal(was.Args, is.Args) || was.Dir != is.Dir:
		return "another command would start than " + now.Client.Name + " starts now; write the program's full path, and give a script a #! line"
	}
	return ""
}

// withoutRun is a server for another machine, or for a file that others share: with no path of ours, and with the
// user's variables in place of stored secrets.
func withoutRun(server client.Portable) client.Portable {
	if server.Transport != client.Stdio {
		return withoutStored(server)
	}
	entry := inventory.Proposed("", server)
	refer := func(text string) string {
		for _, ref := range entry.StoredSecrets(client.Value{Text: text}) {
			text = strings.ReplaceAll(text, ref.String(), client.Refer(variableFor(ref)))
		}
		return text
	}
	words := entry.Plain().Words()
	for i, word := range words {
		words[i] = refer(word)
	}
	server.Command, server.Args, server.Env = words[0], words[1:], slices.Clone(server.Env)
	for i, setting := range server.Env {
		server.Env[i].Text = refer(setting.Text)
		if server.Env[i].Text != setting.Text && client.Replace(server.Env[i].Text, func(client.Reference, string) string { return "" }) == "" {
			// Some clients pass a variable on only under its own name.
			server.Env[i].Text = client.Refer(setting.Name)
		}
	}
	return server
}

func variableFor(ref secret.Stored) string { return asVariable(ref.Key) }

func asVariable(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r == '-' || !isPlainName(string(r)) }), "_")
}
