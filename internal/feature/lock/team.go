package lock

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// ErrTeamLock means that the lock which a policy names is missing or damaged.
var ErrTeamLock = errors.New("the policy's lock cannot be read")

// A teamLock is one that a policy names. It knows a server by what runs, since anyone can rename an entry.
type teamLock map[string][]Record

// loadTeam gives nil for a policy that names none.
func loadTeam(m host.Machine, p *policy.Policy) (teamLock, error) {
	path, at := p.Lock()
	if path == "" {
		return nil, nil
	}
	var file File
	found, err := store.Load(path, kind, version, &file)
	if err == nil && !found {
		err = errors.New("there is no file " + m.Display(path))
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %s:%d: %w", ErrTeamLock, m.Display(at.File), at.Line, err)
	}
	team := teamLock{}
	for _, r := range file.Servers {
		server, _ := serverOf(m, r.Launch)
		team[server] = append(team[server], r)
	}
	return team, nil
}

// serverOf is the address, the package or else the command line behind a record's launch, and the package's version.
func serverOf(m host.Machine, line string) (server, release string) {
	proposed := client.Portable{Transport: client.HTTP, URL: line}
	first, _, _ := strings.Cut(line, " ")
	if !strings.Contains(first, "://") {
		words, err := launch.Split(line)
		if err != nil || len(words) == 0 {
			return line, ""
		}
		proposed = client.Portable{Transport: client.Stdio, Command: words[0], Args: words[1:]}
	}
	s := inventory.Proposed("", proposed)
	switch signature := s.Signature(m); {
	case signature.Endpoint != "":
		return signature.Endpoint[:strings.IndexAny(signature.Endpoint+"?", "?#")], ""
	case s.Launch.Package != nil:
		return s.Launch.Package.Key(), signature.Version
	default:
		return signature.Line, ""
	}
}

// recordsOf gives those of the launch's version, or else those of every version: another may offer nothing new.
func (t teamLock) recordsOf(m host.Machine, line string) []Record {
	if len(t) == 0 {
		return nil
	}
	server, release := serverOf(m, line)
	// One more argument must not free a local program from its lock.
	for t[server] == nil && strings.Contains(server, "\x00") {
		server = server[:strings.LastIndexByte(server, 0)]
	}
	same := slices.DeleteFunc(slices.Clone(t[server]), func(r Record) bool {
		_, recorded := serverOf(m, r.Launch)
		return recorded != release
	})
	if len(same) > 0 {
		return same
	}
	return t[server]
}

// holdToTeams gives a finding for each tool that a policy's lock does not approve, and picks out the servers that one records.
func holdToTeams(j judge.Judge, servers []*configured.Outcome) (findings []rule.Finding, recorded map[*configured.Outcome]bool, err error) {
	recorded = map[*configured.Outcome]bool{}
	for _, p := range j.Policy {
		held := slices.DeleteFunc(slices.Clone(servers), func(o *configured.Outcome) bool {
			return !o.Listed() || !slices.ContainsFunc(o.Entries, func(s *inventory.Server) bool { return slices.Contains(j.Over(s).Policy, p) })
		})
		if len(held) == 0 {
			continue
		}
		team, err := loadTeam(j.Machine, p)
		if err != nil {
			return nil, nil, host.Mistakef("%v", err)
		}
		for _, o := range held {
			now := claim{server: o, entry: o.Entries[0]}.record()
			records := team.recordsOf(j.Machine, now.Launch)
			recorded[o] = recorded[o] || len(records) > 0
			for _, change := range unapproved(records, now, o.Mask) {
				findings = append(findings, teamFinding(p, o, change))
			}
		}
	}
	return findings, recorded, nil
}

// unapproved lists what differs from every record. To offer less is no difference, as an entry's arguments can do that.
func unapproved(records []Record, now Record, mask func(string) string) (changes []report.ToolChange) {
	for i, r := range records {
		found := slices.DeleteFunc(Diff(r.remasked(mask), now), func(c report.ToolChange) bool { return c.Kind == removed })
		if i == 0 {
			changes = found
		}
		changes = slices.DeleteFunc(changes, func(c report.ToolChange) bool {
			return !slices.ContainsFunc(found, func(other report.ToolChange) bool { return other.Tool == c.Tool })
		})
	}
	return changes
}

func teamFinding(p *policy.Policy, o *configured.Outcome, change report.ToolChange) rule.Finding {
	f := differs(o, change)
	_, f.Policy = p.Lock()
	f.Severity, f.Subject, f.Message = rule.High, "policy:"+f.Subject, f.Message+"; that is not approved by the lock"
	f.Remedy, f.OwnRemedy = "go back to an approved version", true
	if f.Policy.Contact == "" {
		f.Remedy += ", or have the policy's lock renewed"
	}
	return p.Signed(f)
}

// Trial is the record of a server that no file holds. line is its masked command line or address.
func Trial(name, line string, result probe.Result) Record {
	record := recordOf(Key{Name: name}, line, nil, result)
	record.Clients = []string{}
	return record
}

// Publish adds trials to the lock at path, which others are to read. Each replaces the record of its launch,
// and other versions stay approved.
func Publish(path string, trials []Record) error {
	file, err := Load(path)
	if err != nil {
		return err
	}
	for _, trial := range trials {
		trial = trial.keepingCapable(file.Servers)
		file.Servers = append(slices.DeleteFunc(file.Servers, func(r Record) bool { return r.Launch == trial.Launch && len(r.Clients) == 0 }), trial)
	}
	content, err := file.encode()
	if err != nil {
		return err
	}
	return store.WriteFile(path, content, 0o644)
}
