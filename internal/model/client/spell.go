package client

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
)

// Portable is a server in no client's dialect. References in it are written ${NAME}, and ${workspaceFolder} is the project.
type Portable struct {
	Transport    Transport
	Command      string
	Args         []string
	URL, Cwd     string
	Env, Headers []Setting
	// Bridged is set where the arguments go to a bridge, which fills in the references in its headers itself.
	Bridged bool
	// Prefix stands before Command: the words of wrappers, already in the destination's dialect.
	Prefix []string
	// Kept is set where Command, Args and URL are already in the destination's dialect.
	Kept bool
}

// Setting is a variable or a header.
type Setting struct {
	Name, Text string
	// Kept is set where Text is already in the destination's dialect.
	Kept bool
}

// Refer writes a reference in a Portable.
func Refer(variable string) string { return "${" + variable + "}" }

// Spelling is an entry in one client's dialect.
type Spelling struct {
	Fields []document.Field
	// Notes say what the user must add by hand.
	Notes []string
	// byHand names those variables and headers.
	byHand []string
}

// Incomplete reports whether the user must add a value by hand.
func (s Spelling) Incomplete() bool { return len(s.byHand) > 0 }

// SpellText writes one value as the source's client wants it, and is false where that client has no way to.
func (s *Source) SpellText(m host.Machine, role Role, text string) (string, bool) {
	w := speller{source: s, d: s.Speaks(), machine: m}
	return w.setting(role, Setting{Text: text})
}

// Spell writes a server as the source's client wants it. It fails where that client has no way to say it.
func (s *Source) Spell(m host.Machine, p Portable) (Spelling, error) {
	w := speller{source: s, d: s.Speaks(), machine: m}
	if word := w.d.Write.Word(p.Transport); word != "" {
		if p.Transport == WebSocket && !slices.Contains(w.d.Accepts, word) {
			return Spelling{}, fmt.Errorf("%s has no WebSocket transport", s.Client.Name)
		}
		w.add(w.d.typeKey(), document.NewString(word))
	}
	if p.Transport == Stdio {
		w.command(p)
	} else {
		w.remote(p)
	}
	w.noteApproval()
	return w.Spelling, w.err
}

func (w *speller) noteApproval() {
	if v := w.d.Variables; v.Approval != "" && len(w.referred) > 0 {
		w.note("%s fills in only the variables that you approve %s: %s", w.source.Client.Name, v.Approval, strings.Join(w.referred, ", "))
	}
}

// NeedsBridge reports whether the client reaches such a server only through a local program.
func (d *Dialect) NeedsBridge(transport Transport) bool {
	return d.StdioOnly && (transport == HTTP || transport == SSE) || d.NoSSE && transport == SSE
}

type speller struct {
	Spelling
	source  *Source
	d       *Dialect
	machine host.Machine
	err     error
	// referred names the variables that the values so far refer to.
	referred []string
}

func (w *speller) add(key string, value *document.Node) {
	w.Fields = append(w.Fields, document.Field{Key: key, Value: value})
}

func (w *speller) note(format string, args ...any) {
	w.Notes = append(w.Notes, fmt.Sprintf(format, args...))
}

// line gives a word of the command line, or the URL.
func (w *speller) line(p Portable, role Role, text string) string {
	if p.Kept {
		return text
	}
	return w.required(role, text)
}

func (w *speller) command(p Portable) {
	command, args := w.line(p, Command, p.Command), slices.Clone(p.Args)
	for i, arg := range p.Args {
		if !p.Bridged || i == 0 || p.Args[i-1] != "--header" {
			args[i] = w.line(p, Argument, arg)
			continue
		}
		for _, ref := range References(arg) {
			p.Env = passOn(p.Env, ref.Name)
		}
	}
	line := slices.Concat(p.Prefix, []string{command}, args)
	if w.d.CommandList {
		w.add(w.d.commandKey(), document.NewStrings(line))
	} else {
		w.add(w.d.commandKey(), document.NewString(line[0]))
		w.add("args", document.NewStrings(line[1:]))
	}
	switch {
	case p.Cwd == "":
	case w.d.NoCwd:
		w.note("%s has no working directory for a server, so that is left out", w.source.Client.Name)
	default:
		w.add(cmp.Or(w.d.CwdKey, "cwd"), document.NewString(w.required(Folder, p.Cwd)))
	}
	w.env(p.Env)
}

// passOn adds one of the user's variables to settings that lack it.
func passOn(settings []Setting, name string) []Setting {
	if slices.ContainsFunc(settings, func(s Setting) bool { return s.Name == name }) {
		return settings
	}
	return append(slices.Clip(settings), Setting{Name: name, Text: Refer(name)})
}

func (w *speller) env(settings []Setting) {
	if w.d.Variables.OwnOnly {
		for _, name := range w.referred {
			settings = passOn(settings, name)
		}
	}
	var set []document.Field
	var forwarded []string
	for _, setting := range settings {
		text, spelled := w.setting(Env, setting)
		switch {
		case spelled:
			set = append(set, document.Field{Key: setting.Name, Value: document.NewString(text)})
		case w.d.Forward.Env != "":
			forwarded = append(forwarded, setting.Name)
			if w.d.Forward.FromKeyring {
				w.note("%s takes %s from its keyring or its environment", w.source.Client.Name, setting.Name)
			} else if setting.Text != Refer(setting.Name) {
				w.note("%s passes a variable on only whole and under its own name: export %s", w.source.Client.Name, setting.Name)
			}
		default:
			w.byHand = append(w.byHand, setting.Name)
			w.note("%s expands no variable that we know of: add %s by hand under %q in %s",
				w.source.Client.Name, setting.Name, w.d.envKey(), w.machine.Display(w.source.File))
		}
	}
	if len(set) > 0 {
		w.add(w.d.envKey(), document.NewMap(set...))
	}
	if len(forwarded) > 0 {
		w.add(w.d.Forward.Env, document.NewStrings(forwarded))
	}
}

func (w *speller) remote(p Portable) {
	key := w.d.urlKeys()[0]
	if p.Transport == SSE {
		key = cmp.Or(w.d.SSEKey, key)
	}
	w.add(key, document.NewString(w.line(p, URL, p.URL)))
	var set, forwarded []document.Field
	for _, header := range p.Headers {
		text, spelled := w.setting(Header, header)
		variable := ""
		if refs := References(header.Text); len(refs) == 1 {
			variable = refs[0].Name
		}
		switch {
		case spelled:
			set = append(set, document.Field{Key: header.Name, Value: document.NewString(text)})
		case w.d.Forward.Bearer != "" && strings.EqualFold(header.Name, "Authorization") && header.Text == "Bearer "+Refer(variable):
			w.add(w.d.Forward.Bearer, document.NewString(variable))
		case w.d.Forward.Headers != "" && header.Text == Refer(variable):
			forwarded = append(forwarded, document.Field{Key: header.Name, Value: document.NewString(variable)})
		default:
			w.byHand = append(w.byHand, header.Name)
			w.note("%s has no way that we know to fill in this header: add %s by hand under %q in %s",
				w.source.Client.Name, header.Name, w.d.headersKey(), w.machine.Display(w.source.File))
		}
	}
	switch {
	case len(set) == 0:
	case w.d.HeadersIn != "":
		w.add(w.d.HeadersIn, document.NewMap(document.Field{Key: w.d.headersKey(), Value: document.NewMap(set...)}))
	default:
		w.add(w.d.headersKey(), document.NewMap(set...))
	}
	if len(forwarded) > 0 {
		w.add(w.d.Forward.Headers, document.NewMap(forwarded...))
	}
	if w.d.Variables.OwnOnly {
		w.env(p.Env)
	}
}

func (w *speller) setting(role Role, setting Setting) (text string, spelled bool) {
	if setting.Kept {
		return setting.Text, true
	}
	text, stranded := w.translate(role, setting.Text)
	return text, stranded == ""
}

// required translates a value that cannot be left out.
func (w *speller) required(role Role, text string) string {
	text, stranded := w.translate(role, text)
	if stranded != "" && w.err == nil {
		w.err = fmt.Errorf("%s cannot fill in %s in a command line or a URL; pass it to the server as a variable", w.source.Client.Name, Refer(stranded))
	}
	return text
}

// translate respells the references in a value, and names one that the client has no way to write.
func (w *speller) translate(role Role, text string) (translated, stranded string) {
	v := w.d.Variables
	if v.Expands&Bare != 0 && v.In(role) && !v.OwnOnly && hasDollarWord(text) {
		w.note("%s takes a word after $ for a variable, and this entry has one that other clients pass on as it is", w.source.Client.Name)
	}
	return Replace(text, func(ref Reference, written string) string {
		own, name := "", v.Visible(ref.Name)
		if v.In(role) {
			own = v.Spell(name)
		}
		switch {
		case ref.Style == Editor && v.Expands&Editor != 0 && v.Knows(ref.Name):
			return written
		case ref.Style == Editor:
			if value, known := w.editorValue(role, ref.Name); known {
				return value
			}
		case ref.Style&(Braces|Defaulted) == 0:
			return written
		case (own == "" || v.OwnOnly) && ref.Name == "HOME":
			return w.machine.Home
		case own == "":
		case name != ref.Name:
			w.note("%s keeps %s to itself, so its entry refers to %s: export the value under that name too", w.source.Client.Name, ref.Name, name)
			if ref.Style == Defaulted && v.Expands&Defaulted != 0 {
				return Refer(name + ":-" + ref.Default)
			}
			return own
		case ref.Style == Defaulted && v.Expands&Defaulted != 0:
			return written
		default:
			if ref.Default != "" {
				w.note("%s has no defaults for variables, so %s must be set", w.source.Client.Name, ref.Name)
			}
			w.referred = lists.AppendNew(w.referred, ref.Name)
			return own
		}
		stranded = ref.Name
		return written
	}), stranded
}

func hasDollarWord(text string) bool {
	return slices.ContainsFunc(strings.Split(text, "$")[1:], func(rest string) bool {
		return strings.IndexFunc(rest, func(r rune) bool { return r == '_' || unicode.IsLetter(r) }) == 0
	})
}

func (w *speller) editorValue(role Role, name string) (value string, known bool) {
	v := w.d.Variables
	switch name {
	case "workspaceFolder", "workspaceRoot", "cwd":
		if v.Expands&Editor != 0 {
			return Refer("workspaceFolder"), true
		}
		// A desktop app starts its servers in no project.
		return ".", !w.d.StdioOnly
	case "pathSeparator", "/":
		return "/", true
	case "userHome":
		if w.source.InProject() && w.machine.OS != host.Windows && v.In(role) && v.Approval == "" {
			return cmp.Or(v.Spell("HOME"), w.machine.Home), true
		}
		return w.machine.Home, true
	}
	return "", false
}
