package trim

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A reason is why something without a call stays.
type reason struct{ cause, words string }

// objection gives the first reason to leave a text alone, or nil. Force lifts only those about time.
func (p *proposer) objection(text []reading, isCalled bool) *reason {
	first := text[0]
	isNamed := slices.Contains(p.Names, first.Name)
	for _, r := range text {
		if why := p.doubt(r); why != nil {
			return why
		}
	}
	switch {
	case !first.Source.Owned():
		return &reason{report.SparedNotOurs, "it comes with a plugin or from an administrator, so change it there"}
	case !isCalled && slices.ContainsFunc(text, func(r reading) bool { return r.use.OtherUses > 0 }):
		return &reason{report.SparedNotOnlyTools, "its prompts or resources were used"}
	case !isCalled && first.outcome.Listed() && len(first.outcome.Tools) == 0:
		return &reason{report.SparedNotOnlyTools, "it has no tools, and the use of prompts and resources does not always show"}
	case first.Checkout && !isNamed:
		return &reason{report.SparedShared, "others may use the project's file; mcpvet trim NAME cuts it"}
	case p.Force:
		return nil
	}
	for _, r := range text {
		if isShort(r.use.Seen) {
			return &reason{report.SparedShortHistory, shortness(r)}
		}
		came, isOld := p.past.ageOf(r)
		switch {
		case !came.IsZero():
			return &reason{report.SparedNew, "not there for most of the history; --force cuts it"}
		case !isOld && !isNamed:
			return &reason{report.SparedUnknownAge, "it may be new, as its file changed lately; mcpvet trim NAME cuts it"}
		}
	}
	return nil
}

// doubt says why the history may lack calls to an entry, from its client or from another that loads its file.
func (p *proposer) doubt(r reading) *reason {
	if r.use.Unknown != "" {
		return &reason{report.SparedUnknownUse, "its use is unknown: " + string(r.use.Unknown)}
	}
	site := client.NewSite(p.machine, client.Everywhere)
	for _, id := range r.Source.Readers {
		// A borrower has a reading of its own.
		if other := known.ByID(id); other.Borrows != r.Client.ID && other != r.Client && p.isOnMachine(site, other) {
			return &reason{report.SparedUnknownUse, other.Name + " loads its file too, and what that calls is unknown"}
		}
	}
	return nil
}

// isOnMachine goes by a client's own folder, or by its file where that lies in the home folder itself.
func (p *proposer) isOnMachine(site *client.Site, c *client.Client) bool {
	return p.uses.History(c.ID).Sessions > 0 || slices.ContainsFunc(site.Paths(c, c.Places[0].Path), func(trace string) bool {
		if filepath.Dir(trace) != p.machine.Home {
			trace = filepath.Dir(trace)
		}
		_, err := os.Stat(trace)
		return err == nil
	})
}

func days(span report.Span) int {
	if span.From == nil || span.To == nil {
		return 0
	}
	return int(span.To.Sub(*span.From) / (24 * time.Hour))
}

func isShort(span report.Span) bool { return span.Sessions < LeastSessions || days(span) < LeastDays }

func shortness(r reading) string {
	return fmt.Sprintf("%s over %s is too little history; it takes %d sessions and %d days, or --force",
		tty.Count(r.use.Seen.Sessions, "session"), tty.Count(days(r.use.Seen), "day"), LeastSessions, LeastDays)
}

// declaresMore reports whether a server says that it has prompts or resources. Many say so and have none.
func declaresMore(r reading) bool {
	var handshake struct {
		Capabilities struct{ Prompts, Resources any }
	}
	err := json.Unmarshal(r.outcome.Seen.Initialize, &handshake)
	return err == nil && (handshake.Capabilities.Prompts != nil || handshake.Capabilities.Resources != nil)
}
