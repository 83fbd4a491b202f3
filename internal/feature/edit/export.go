package edit

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Export describes the user's entries for another machine. Without withValues it gives no env or header value at all.
func Export(inv *inventory.Inventory, header report.Header, withValues bool) *report.Snapshot {
	e := &Editor{machine: inv.Machine}
	e.noteUnreadable(inv)
	result := &report.Snapshot{Header: header, OS: inv.Machine.OS, Entries: []report.SnapshotEntry{}}
	x := exporter{Editor: e, withValues: withValues, secrets: inv.Masker(), home: folderPattern(inv.Machine, inv.Machine.Home), project: folderPattern(inv.Machine, inv.Machine.Project)}
	for _, s := range inv.Servers {
		switch {
		case !s.Source.Owned():
		case s.Elsewhere:
			e.note("entries for other projects are left out; take their snapshots with --project")
		case s.Ignored || s.Merged().Transport == "" || s.Source.Optional && s.Source.ParkedFrom == nil || s.Scope == client.Plugin:
			e.notef("%s in %s is left out, as %s does not load it from there", s.Label(), e.machine.Display(s.File.File), s.Client.Name)
		case s.HiddenBy == nil || s.HiddenBy.Scope != s.Scope:
			result.Entries = append(result.Entries, x.entry(s))
		}
	}
	for _, note := range e.Notes {
		result.Notes = append(result.Notes, x.home.ReplaceAllString(note, "~$1"))
	}
	result.Notes = report.List(result.Notes)
	return result
}

type exporter struct {
	*Editor
	withValues bool
	// secrets knows those of all entries, as one entry may hold another's under a plain name.
	secrets       secret.Masker
	home, project *regexp.Regexp
}

// folderPattern matches a folder however its separators are written, and captures the path below it.
func folderPattern(m host.Machine, folder string) *regexp.Regexp {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(host.Slashed(folder)), "/", `[/\\]+`)
	if m.OS != host.Linux {
		pattern = "(?i)" + pattern
	}
	return regexp.MustCompile(pattern + `([/\\][^;:"']*|$|[^\w.-])`)
}

func (x exporter) entry(s *inventory.Server) report.SnapshotEntry {
	merged := s.Merged()
	server := x.portable(merged)
	if server.Transport == client.Stdio {
		server = withoutBatch(withoutRun(server))
	}
	withheld := 0
	clean := func(text string) string {
		parts := strings.Split(x.secrets.Mask(merged.Mask(x.placeless(s, text))), secret.Hidden)
		for i := range parts[1:] {
			withheld++
			variable := rule.VariableFor(s, client.Value{}, "")
			if withheld > 1 {
				variable += "_" + strconv.Itoa(withheld)
			}
			parts[i] += client.Refer(variable)
		}
		return strings.Join(parts, "")
	}
	entry := report.SnapshotEntry{
		Name: s.Mask(s.Key), Client: s.Client.ID, Scope: string(s.Scope), Enabled: merged.Enabled(), Transport: string(server.Transport),
		Command: report.Optional(clean(server.Command)), Cwd: report.Optional(clean(server.Cwd)), URL: report.Optional(clean(server.URL)),
		Args: []string{}, Env: x.pairs(server.Env, clean), Headers: x.pairs(server.Headers, clean), Settings: x.settings(merged),
		Guarded: merged.IsLocked(),
	}
	for i, masked := range secret.MaskArgs(server.Args) {
		name, value, _ := strings.Cut(server.Args[i], "=")
		switch setting := (client.Value{Role: client.Env, Name: name, Text: value}); {
		case masked != name+"="+secret.Hidden || !secret.VariableName(name) || !x.withValues:
		case isLiteralSecret(merged, setting):
			masked = name + "=" + client.Refer(name)
		default:
			// The plain value of a container's variable.
			masked = server.Args[i]
		}
		entry.Args = append(entry.Args, clean(masked))
	}
	if merged.Filter.Guard != nil || merged.Filter.Limits() && s.Dialect().AllowKey == "" && s.Dialect().DenyKey == "" {
		x.notef("the tool filter of %s in %s is left out; set it again with mcpvet set --tools", s.Label(), s.Client.Name)
	}
	return entry
}

// placeless writes the home folder and the project as references.
func (x exporter) placeless(s *inventory.Server, text string) string {
	refer := func(folder *regexp.Regexp, name string) {
		text = folder.ReplaceAllStringFunc(text, func(path string) string {
			return client.Refer(name) + strings.ReplaceAll(folder.FindStringSubmatch(path)[1], `\`, "/")
		})
	}
	if s.Project != "" && x.machine.Project != x.machine.Home {
		refer(x.project, "workspaceFolder")
	}
	refer(x.home, "userHome")
	return strings.NewReplacer(client.Refer("HOME"), client.Refer("userHome"), client.Refer("USERPROFILE"), client.Refer("userHome")).Replace(text)
}

func (x exporter) pairs(settings []client.Setting, clean func(string) string) []report.Pair {
	pairs := []report.Pair{}
	for _, setting := range settings {
		pair := report.Pair{Name: secret.Mask(setting.Name)}
		if x.withValues {
			pair.Value = new(clean(setting.Text))
		}
		pairs = append(pairs, pair)
	}
	return pairs
}

// settings takes those of a client's own keys that can hold neither a secret, a path nor a command.
func (x exporter) settings(s *inventory.Server) []report.Pair {
	pairs := []report.Pair{}
	// These have fields of their own in a snapshot.
	elsewhere := []string{"name", "cwd", s.Dialect().CwdKey, s.Dialect().HeadersIn, string(client.Enabled), string(client.Disabled)}
	for _, field := range s.Settings() {
		if slices.Contains(elsewhere, field.Key) {
			continue
		}
		text := field.Value.Text
		if field.Value.Is(document.List) {
			list, _ := json.Marshal(report.List(field.Value.Strings()))
			text = string(list)
		}
		if !isHarmlessSetting(s.Dialect(), field) || s.Mask(field.Key+": "+text) != field.Key+": "+text || !json.Valid([]byte(text)) {
			x.notef("%s of %s in %s is left out", cmp.Or(field.Key, `""`), s.Label(), s.Client.Name)
			continue
		}
		pairs = append(pairs, report.Pair{Name: field.Key, Value: &text})
	}
	return pairs
}

// isHarmlessSetting leaves out approvals too, which are each machine's own decision.
func isHarmlessSetting(d *client.Dialect, field document.Field) bool {
	isFilter := field.Key != "" && (field.Key == d.AllowKey || field.Key == d.DenyKey) && field.Value.Is(document.List)
	return !slices.Contains(d.ApproveKeys, field.Key) && (isFilter || field.Value.Is(document.Number) || field.Value.Is(document.Bool))
}
