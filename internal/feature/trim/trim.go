// Package trim decides which servers and tools have gone unused for long enough to cut, and says why it spares the
// others. It edits nothing.
package trim

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/cost"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/tokens"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// The least history on which a cut is made without force.
const (
	LeastSessions = 10
	LeastDays     = 14
)

// Request says what may be cut.
type Request struct {
	// Request has the inventory of all clients, since one that is not asked for may share a file with one that is.
	configured.Request
	// Clients limits the cut to the entries that these load.
	Clients []string
	Force   bool
	Usage   *report.Usage
}

// Cut is what happens to one text, in all the clients that read it.
type Cut struct {
	// Copies has the entry as each of them reads it.
	Copies []Copy
	// Off is set where the whole server goes. Otherwise each copy hides some tools.
	Off bool
	// Sessions is the least history of a reader.
	Sessions int
}

// Copy is an entry in one client.
type Copy struct {
	*inventory.Server
	Hide []string
	// Unlisted has the tools that answered a call and that the stored list lacks, as when a server adds them while it runs.
	Unlisted []string
}

// Proposal is the cuts, and what goes with them.
type Proposal struct {
	Cuts   []Cut
	Spared []report.Spared
	Moves  []report.Move
	Notes  []string
}

type proposer struct {
	Request
	Proposal
	machine host.Machine
	uses    Uses
	past    *past
	// withMore names the servers to switch off that may have more than tools.
	withMore []string
}

// Propose decides from the history and the stored lists of tools. It starts nothing.
func Propose(ctx context.Context, r Request) (*Proposal, error) {
	m := r.Judge.Machine
	p := &proposer{Request: r, machine: m, uses: Uses{r.Usage}, past: newPast(m, r.Usage)}
	survey, err := storedSurvey(ctx, r.Request)
	if err != nil {
		return nil, err
	}
	for _, text := range p.texts(survey) {
		p.decide(text)
	}
	if len(p.withMore) > 0 {
		p.Notes = append(p.Notes, strings.Join(p.withMore, ", ")+" may also have prompts or resources, whose use does not always show in the history")
	}
	p.Notes = append(p.Notes, p.past.notes...)
	return &p.Proposal, nil
}

// A reading is an entry as one client loads it.
type reading struct {
	*inventory.Server
	outcome *configured.Outcome
	use     report.EntryUse
}

// texts groups the entries that load by where they are written, as clients may share a file or link to one.
func (p *proposer) texts(survey *configured.Survey) [][]reading {
	var texts [][]reading
	for _, o := range survey.Outcomes {
		for _, s := range o.Entries {
			if o.Idle || s.Source.Optional {
				continue
			}
			r := reading{Server: s, outcome: o, use: p.uses.Of(s)}
			at := slices.IndexFunc(texts, func(text []reading) bool {
				return slices.Equal(text[0].Route, s.Route) && host.SameFile(text[0].File.File, s.File.File)
			})
			if at < 0 {
				texts = append(texts, []reading{r})
			} else {
				texts[at] = append(texts[at], r)
			}
		}
	}
	return slices.DeleteFunc(texts, func(text []reading) bool { return !slices.ContainsFunc(text, p.isAskedFor) })
}

func (p *proposer) isAskedFor(r reading) bool {
	return len(p.Clients) == 0 || slices.Contains(p.Clients, r.Client.ID)
}

func (p *proposer) decide(text []reading) {
	p.pointOutMoves(text)
	called := calledTools(text)
	isCalled := slices.ContainsFunc(text, func(r reading) bool { return r.use.Calls > 0 })
	var unused []string
	if isCalled {
		unused = p.worthHiding(text, called)
		if len(unused) == 0 {
			return
		}
	}
	if why := p.objection(text, isCalled); why != nil {
		p.spare(text, unused, why)
		return
	}
	if isCalled {
		p.hide(text, unused)
		return
	}
	if declaresMore(text[0]) && !slices.Contains(p.withMore, text[0].Label()) {
		p.withMore = append(p.withMore, text[0].Label())
	}
	p.cut(text, Cut{Off: true}, nil)
}

// calledTools lists those that any reader has called.
func calledTools(text []reading) []string {
	var called []string
	for _, r := range text {
		for _, tool := range r.use.Tools {
			if tool.Calls > 0 {
				called = append(called, tool.Name)
			}
		}
	}
	return called
}

func unlistedTools(text []reading) []string {
	var unlisted []string
	for _, r := range text {
		for _, tool := range r.use.Tools {
			if !tool.Listed && tool.Calls > tool.Errors {
				unlisted = append(unlisted, tool.Name)
			}
		}
	}
	return unlisted
}

// worthHiding lists the uncalled tools of a server that is in use, where a filter is both safe and worth it.
func (p *proposer) worthHiding(text []reading, called []string) []string {
	var unused []string
	isHeavy, keepsOne := false, false
	for _, r := range text {
		if !r.outcome.Listed() {
			p.spare(text, nil, &reason{report.SparedNoList, "its tools are not known: " + whyNoList(r.outcome)})
			return nil
		}
		offered := r.outcome.Offered(r.Server)
		isHeavy = isHeavy || cost.IsHeavy(len(offered), tokens.Tools(offered...))
		for _, tool := range offered {
			keepsOne = keepsOne || slices.Contains(called, tool.Name)
			if !slices.Contains(called, tool.Name) && !slices.Contains(unused, tool.Name) {
				unused = append(unused, tool.Name)
			}
		}
	}
	switch {
	case len(unused) == 0:
	case !isHeavy && !p.Force:
		if len(p.Names) > 0 {
			p.spare(text, unused, &reason{report.SparedLight, "the server is light; --force hides them all the same"})
		}
	case !keepsOne:
		p.spare(text, unused, &reason{report.SparedNoList, "it was called, but only for tools that it does not offer now"})
	default:
		return unused
	}
	return nil
}

func whyNoList(o *configured.Outcome) string {
	if o.Failure != nil {
		return "its probe failed, and mcpvet doctor says why"
	}
	return o.Skipped
}

// hide cuts the unused tools that are old enough.
func (p *proposer) hide(text []reading, unused []string) {
	var old, fresh []string
	for _, tool := range unused {
		if !p.Force && slices.ContainsFunc(text, func(r reading) bool { return p.past.isNewTool(r, tool) }) {
			fresh = append(fresh, tool)
		} else {
			old = append(old, tool)
		}
	}
	if len(fresh) > 0 {
		p.spare(text, fresh, &reason{report.SparedNew, "not on offer for most of the history; --force hides them"})
	}
	if len(old) > 0 {
		p.cut(text, Cut{}, old)
	}
}

func (p *proposer) cut(text []reading, cut Cut, hide []string) {
	cut.Sessions = text[0].use.Seen.Sessions
	for _, r := range text {
		cut.Sessions = min(cut.Sessions, r.use.Seen.Sessions)
		if p.isAskedFor(r) {
			own := slices.DeleteFunc(slices.Clone(hide), func(tool string) bool { return !r.Filter.Permits(tool) })
			cut.Copies = append(cut.Copies, Copy{Server: r.Server, Hide: own, Unlisted: unlistedTools(text)})
		}
	}
	p.Cuts = append(p.Cuts, cut)
}

func (p *proposer) spare(text []reading, tools []string, why *reason) {
	for _, r := range text {
		if p.isAskedFor(r) {
			p.Spare(r.Server, tools, why.cause, why.words)
		}
	}
}

// Spare records that an entry stays as it is, or some of its tools.
func (p *Proposal) Spare(s *inventory.Server, tools []string, cause, words string) {
	p.Spared = append(p.Spared, report.Spared{Name: s.Label(), Client: s.Client.ID, Tools: report.List(tools), Cause: cause, Reason: s.Mask(words)})
}

// pointOutMoves names a user-wide server whose calls all come from one project.
func (p *proposer) pointOutMoves(text []reading) {
	for _, r := range text {
		use := r.use
		isOfOneProject := len(use.Projects) == 1 && use.Unplaced == 0 && use.Unknown == "" && (p.Force || !isShort(use.Seen))
		if !isOfOneProject || !p.isAskedFor(r) || r.Scope != client.User || !r.Source.Owned() || !r.Client.HasProjectScope() {
			continue
		}
		project := use.Projects[0]
		if project == p.machine.Home || host.NeedFolder("the project", project) != nil {
			continue
		}
		command := launch.Join([]string{"mcpvet", "set", r.Label(), "--into-project", "--client", r.Client.ID, "--project", project})
		p.Moves = append(p.Moves, report.Move{Name: r.Label(), Client: r.Client.ID, Project: project, Command: command})
	}
}
