package lock

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/change"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// Reach says what a run has seen, and so what it may conclude from a server's absence.
type Reach struct {
	// User and Project are set where every config of that kind was read, and nothing was filtered out.
	User, Project bool
	// TrustProject allows the project's lock to be written.
	TrustProject bool
}

// Standing is how one probed server stands against its locks.
type Standing struct {
	// Locked is set if it has a record, and Unlocked if it lacks one. A server of both locks can have both.
	Locked, Unlocked bool
	Changes          []report.ToolChange
	// ownRecord is set if a record names one of its clients, and is not just a namesake's.
	ownRecord bool
	// plainOnly is set if a record of it was made without capabilities declared.
	plainOnly bool
}

// Review is a run's servers beside the locks.
type Review struct {
	Standings map[*configured.Outcome]Standing
	// Gone lists what is locked and no longer configured.
	Gone []Gone
	// Unread is why the lock of a checkout that is not trusted could not be read.
	Unread error

	machine host.Machine
	reach   Reach
	claims  []claim
}

// Gone is a record whose server has left the configs.
type Gone struct {
	Record
	Path string
}

// A claim is a server's place in one lock.
type claim struct {
	server *configured.Outcome
	entry  *inventory.Server
	path   string
	key    Key
}

func (c claim) record() Record {
	id := c.entry.Identity()
	return recordOf(c.key, id.Line, id.Env, c.server.Result)
}

func recordOf(key Key, line string, env []string, result probe.Result) Record {
	record := New(key, line, env, result.Masked(result.Mask))
	if result.Capable != nil {
		record.Capable = new(offerOf(OnlyCapable(result).Masked(result.Mask)))
	}
	return record
}

func claimsOf(m host.Machine, server *configured.Outcome) []claim {
	var claims []claim
	for _, entry := range server.Entries {
		c := claim{server: server, entry: entry, path: UserPath(m), key: Key{Name: server.Name}}
		if entry.Checkout {
			c.path = ProjectPath(m)
		} else if entry.Scope == client.Local {
			c.key.Project = entry.Project
		}
		i := slices.IndexFunc(claims, func(other claim) bool { return other.path == c.path && other.key.SameName(c.key) })
		if i < 0 {
			i, claims = len(claims), append(claims, c)
		}
		claims[i].key.Clients = lists.AppendNew(claims[i].key.Clients, entry.Client.ID)
	}
	return claims
}

// Compare sets servers beside the user's lock and the project's. It writes nothing.
func Compare(m host.Machine, servers []*configured.Outcome, reach Reach) (*Review, error) {
	r := &Review{Standings: map[*configured.Outcome]Standing{}, machine: m, reach: reach}
	for _, server := range servers {
		r.claims = append(r.claims, claimsOf(m, server)...)
	}
	for _, path := range []string{UserPath(m), ProjectPath(m)} {
		complete := reach.User && path == UserPath(m) || reach.Project && path == ProjectPath(m)
		claims := r.claimsOn(path)
		// A checkout's lock has no bearing on a run that starts nothing of that checkout.
		if !complete && len(claims) == 0 {
			continue
		}
		file, err := Load(path)
		// Nor may a stranger's broken file keep the user's own servers from being checked.
		if err != nil && path != UserPath(m) && !reach.TrustProject && !slices.ContainsFunc(claims, func(c claim) bool { return c.server.Listed() }) {
			r.Unread = err
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, c := range claims {
			for _, id := range c.key.Clients {
				r.compare(c, file.Find(Key{Name: c.key.Name, Project: c.key.Project, Clients: []string{id}}))
			}
		}
		for _, locked := range file.Servers {
			if complete && !slices.ContainsFunc(claims, func(c claim) bool { return c.key.SameName(locked.Key) }) {
				r.Gone = append(r.Gone, Gone{Record: locked, Path: path})
			}
		}
	}
	return r, nil
}

func (r *Review) claimsOn(path string) []claim {
	return slices.DeleteFunc(slices.Clone(r.claims), func(c claim) bool { return c.path != path })
}

func (r *Review) compare(c claim, records []Record) {
	standing := r.Standings[c.server]
	standing.Locked, standing.Unlocked = standing.Locked || len(records) > 0, standing.Unlocked || len(records) == 0
	standing.ownRecord = standing.ownRecord || slices.ContainsFunc(records, func(locked Record) bool { return locked.sharesClient(c.key) })
	// A client can have one name in several profiles. The nearest record is this one's.
	var nearest []report.ToolChange
	for i := 0; i < len(records) && c.server.Listed(); i++ {
		if changes := Diff(records[i].remasked(c.server.Mask), c.record()); i == 0 || len(changes) < len(nearest) {
			nearest = changes
		}
	}
	standing.Changes = joinChanges(standing.Changes, nearest)
	standing.plainOnly = standing.plainOnly || slices.ContainsFunc(records, func(locked Record) bool { return locked.Capable == nil })
	r.Standings[c.server] = standing
}

// plan records the approved servers, drops those that are gone, and keeps all else.
// It returns the locks that this concerns, whether or not they change.
func (r *Review) plan(plan *change.Plan, approves func(*configured.Outcome) bool) (paths []string, err error) {
	for _, path := range []string{UserPath(r.machine), ProjectPath(r.machine)} {
		approved := slices.DeleteFunc(r.claimsOn(path), func(c claim) bool { return !approves(c.server) })
		gone := slices.DeleteFunc(slices.Clone(r.Gone), func(g Gone) bool { return g.Path != path })
		if len(approved)+len(gone) == 0 || path == ProjectPath(r.machine) && !r.reach.TrustProject {
			continue
		}
		err := revise(plan, path, func(file *File) {
			for _, g := range gone {
				file.Remove(g.Key)
			}
			replace(file, r.claimsOn(path), approves)
		})
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// replace renews the records of the approved servers. The record of any other stays,
// also where it shares its name and client with an approved one.
func replace(file *File, claims []claim, approves func(*configured.Outcome) bool) {
	var records []Record
	for _, c := range claims {
		if approves(c.server) {
			records = append(records, c.record().keepingCapable(file.Find(c.key)))
		}
	}
	renewed := len(records)
	for _, c := range claims {
		if approves(c.server) {
			continue
		}
		line := c.entry.Identity().Line
		for _, locked := range file.Find(c.key) {
			overlaps := func(fresh Record) bool {
				return fresh.SameName(locked.Key) && fresh.Launch != line && fresh.sharesClient(c.key)
			}
			if locked.Launch == line && locked.sharesClient(c.key) && slices.ContainsFunc(records[:renewed], overlaps) {
				locked.Key = c.key
				records = append(records, locked)
			}
		}
	}
	file.Put(records...)
}
