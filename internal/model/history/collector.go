package history

import (
	"bufio"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

const (
	// maxName and maxFolder are where outside texts are cut.
	maxName, maxFolder = 200, 4096
	// maxTargets limits one client's different servers, tools and projects, taken together.
	maxTargets = 100_000
	// uniqueID is the length from which we take a call's id for random. Some providers count from 0 in each session.
	uniqueID = 20
	// passingBytes is how much of one client's files is read in passing. Opening one costs about as much as leastFileBytes.
	passingBytes, leastFileBytes = 256 << 20, 32 << 10
)

// A mishap is a noun and what befell it, which is counted over all of a client's files.
type mishap struct {
	noun, what string
	// hides is set where a whole session may be lost.
	hides bool
}

var (
	brokenLine = mishap{"line", "cut off or of an unknown shape, and passed over", false}
	hugeLine   = mishap{"line", "too large, and passed over", false}
	undated    = mishap{"call", "without a time that mcpvet can read, and dated by the file", false}
	unreadable = mishap{"file", "unreadable", true}
	compressed = mishap{"file", "compressed", true}
	strange    = mishap{"file", "in a format that mcpvet does not know", true}
	crowded    = mishap{"file", "past the limit on different tools and projects", true}
	skipped    = mishap{"file", "left out to save time, which mcpvet usage reads", true}
)

type tally struct {
	count int
	first string
}

// collector gathers one client's history.
type collector struct {
	machine host.Machine
	client  *client.Client
	site    *client.Site
	since   time.Time
	// allowance is how many bytes may still be read.
	allowance int64

	sessions map[string]Session
	calls    []Call
	places   map[uint64]int32
	targets  map[Target]*Target
	mishaps  map[mishap]tally
	signs    *Signs
	// unknown is a cause that is not about single files.
	unknown string
	// hasMisfits is set once a line that may be a call was sound JSON of another shape.
	hasMisfits bool

	input    *bufio.Reader
	squeezer squeezer
	tail     []byte
}

func newCollector(m host.Machine, c *client.Client, since time.Time) *collector {
	return &collector{
		machine: m, client: c, site: client.NewSite(m, client.Everywhere), since: since, allowance: math.MaxInt64,
		sessions: map[string]Session{}, places: map[uint64]int32{}, targets: map[Target]*Target{}, mishaps: map[mishap]tally{},
	}
}

func (c *collector) note(what mishap, path string) {
	earlier := c.mishaps[what]
	c.mishaps[what] = tally{earlier.count + 1, cmp.Or(earlier.first, path)}
}

// addSession joins the files of one session.
func (c *collector) addSession(id string, s Session) {
	if s.To.Before(c.since) {
		return
	}
	s.Project, s.From = tty.CutBytes(s.Project, maxFolder), latest(s.From, c.since)
	if earlier, found := c.sessions[id]; found {
		s = Session{cmp.Or(earlier.Project, s.Project), earliest(earlier.From, s.From), latest(earlier.To, s.To)}
	}
	c.sessions[id] = s
}

// record is a call as a reader sees it.
type record struct {
	Target
	id       string
	from, to time.Time
	bytes    int
	failed   bool
	// slack is how long after those times the server may have got the call.
	slack time.Duration
}

// add counts a call, unless it is a copy: forks repeat calls, and some clients write one again at each change.
func (c *collector) add(path string, r record) {
	r.to = latest(r.from, r.to)
	if r.to.Before(c.since) {
		return
	}
	target := c.intern(r.Target)
	if target == nil {
		c.note(crowded, path)
		return
	}
	call := Call{Target: target, ID: hash(r.id), At: r.to.UnixMilli(), Bytes: uint32(min(max(r.bytes, 0), math.MaxInt32)), Failed: r.failed}
	call.Later = uint16(r.slack.Seconds())
	call.Earlier = uint32(min(math.Ceil(r.to.Sub(r.from).Seconds()), math.MaxUint32))
	key := hash(r.id, r.Server, r.Tool, r.Encoded)
	if len(r.id) < uniqueID {
		key = hash(r.id, r.Server, r.Tool, r.Encoded, strconv.FormatInt(r.from.UnixMilli(), 10))
	}
	place, isCopy := c.places[key]
	if !isCopy {
		c.places[key] = int32(len(c.calls))
		c.calls = append(c.calls, call)
		return
	}
	first := &c.calls[place]
	first.Bytes, first.Failed = max(first.Bytes, call.Bytes), first.Failed || call.Failed
}

func (c *collector) intern(t Target) *Target {
	t = Target{tty.CutBytes(t.Server, maxName), tty.CutBytes(t.Tool, maxName), tty.CutBytes(t.Encoded, 2*maxName), tty.CutBytes(t.Project, maxFolder)}
	kept := c.targets[t]
	if kept == nil && len(c.targets) < maxTargets {
		kept = new(t)
		c.targets[t] = kept
	}
	return kept
}

func (c *collector) finish(unconfirmed bool) History {
	h := History{Sessions: slices.Collect(maps.Values(c.sessions)), Calls: c.calls, Unknown: c.unknown, Signs: c.signs}
	for _, what := range []mishap{unreadable, compressed, strange, crowded, skipped, brokenLine, hugeLine, undated} {
		seen, happened := c.mishaps[what]
		if !happened {
			continue
		}
		text := fmt.Sprintf("%s %s", tty.Count(seen.count, what.noun), what.what)
		h.Notes = append(h.Notes, fmt.Sprintf("%s: %s (first: %s)", c.client.Name, text, c.machine.Display(seen.first)))
		if what.hides {
			h.Unknown = cmp.Or(h.Unknown, text)
		}
	}
	switch {
	case len(h.Sessions) == 0:
		h.Unknown = cmp.Or(h.Unknown, "no session was found")
	case c.hasMisfits && len(h.Calls) == 0:
		h.Unknown = cmp.Or(h.Unknown, "its calls may be in a format that mcpvet does not know")
	case unconfirmed && len(h.Calls) == 0:
		h.Unknown = cmp.Or(h.Unknown, "no call was found, and the format is unconfirmed")
	}
	return h
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// earliest passes over a zero time.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
