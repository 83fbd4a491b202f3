package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// listedTools gives the tools that each copy listed when it was last probed, and checks the chosen ones against them.
func (e *Editor) listedTools(copies []*inventory.Server, a Adjustment) (map[*inventory.Server][]string, error) {
	listed := map[*inventory.Server][]string{}
	if len(a.Tools) == 0 || a.liftsFilter() {
		return listed, nil
	}
	var all []string
	for _, s := range copies {
		names, err := configured.StoredTools(e.machine, s)
		if err != nil {
			return nil, err
		}
		listed[s], all = names, append(all, lists.Without(names, all)...)
	}
	if unknown := lists.Without(a.Tools, all); len(all) > 0 && len(unknown) > 0 {
		return nil, mistakef("%s has no tool %q; its last probe listed %s", copies[0].Label(), unknown[0], strings.Join(all, ", "))
	}
	return listed, nil
}

// setTools makes a copy offer exactly the chosen tools. listed is nil where it was never probed.
func (e *Editor) setTools(s *inventory.Server, a Adjustment, listed []string) error {
	if len(a.Tools) == 0 {
		return nil
	}
	var keep []string
	what := "offer all tools of " + s.Label()
	if !a.liftsFilter() {
		keep = lists.SortedSet(a.Tools)
		what = "offer only " + strings.Join(keep, ", ") + " of " + s.Label()
	}
	return e.step(what, s.Client, func() error {
		if unknown := lists.Without(keep, listed); listed != nil && len(unknown) > 0 {
			return refusef("its last probe listed no tool %q", unknown[0])
		}
		if err := e.unhide(s, keep); err != nil {
			return err
		}
		if err := e.writeFilter(e.reread(s), keep, listed); err != nil {
			return err
		}
		return e.checkOffered(s, keep, listed)
	})
}

// unhide takes out the rules in the client's settings that hide a wanted tool, or for nil any.
// The user's own rules hold in other projects too, so they stay for a project's entry.
func (e *Editor) unhide(s *inventory.Server, keep []string) error {
	tools := s.Client.Tools
	if tools.Unhide == nil {
		return nil
	}
	var sources []*client.Source
	for _, file := range e.inventory().Files {
		if file.Client == s.Client && file.Err == nil && file.Owned() && (file.InProject() || s.Workspace == "") {
			sources = append(sources, file.Source)
		}
	}
	if filter := tools.Outside; filter != nil && filter.User != "" {
		sources = append(sources, e.settingsAt(s.Client, filter.Project), e.settingsAt(s.Client, filter.Local))
		if s.Workspace == "" {
			sources = append(sources, e.settingsAt(s.Client, filter.User))
		}
	}
	others := e.otherNames(s.Client, s.Name)
	for _, source := range sources {
		doc, err := e.open(source)
		if err != nil {
			return err
		}
		if err := e.apply(source, tools.Unhide(doc.Root, s.Name, keep, others)...); err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) writeFilter(s *inventory.Server, keep, listed []string) error {
	probe := launch.Join([]string{"mcpvet", "cost", s.Label()})
	if s.Checkout {
		probe += " --trust-project"
	}
	hidden := func(by *client.Client) ([]string, error) {
		if listed == nil {
			return nil, refusef("%s hides tools only by name, and no probe of this entry is stored; run %s first", by.Name, probe)
		}
		return lists.Without(listed, keep), nil
	}
	if keep != nil && listed == nil {
		e.notef("no probe of the entry in %s is stored, so the names are not checked; %s stores one", e.machine.Display(s.File.File), probe)
	}
	if guard := s.Guard(); guard != nil && guard.Tools != nil || keep != nil && !hasOwnFilter(s) && !isOverlay(s) {
		if err := e.filterInRun(s, keep); err != nil || !hasOwnFilter(s) {
			return err
		}
		s = e.reread(s)
	}
	var err error
	switch d := s.Dialect(); {
	case isOverlay(s) && !s.Filter.Limits() && s.Filter.Allow == nil:
	case keep == nil:
		err = e.apply(s.Source, s.OfferAll()...)
	case d.AllowKey != "":
		err = e.apply(s.Source, s.OfferOnly(keep, nil)...)
	case d.DenyKey != "":
		hide, refusal := hidden(s.Client)
		if refusal != nil {
			return refusal
		}
		e.noteHidesByName(s.Client)
		err = e.apply(s.Source, s.OfferOnly(keep, hide)...)
	}
	if err != nil {
		return err
	}
	return e.writeOutside(s.Client, s.Source, s.Scope, s.Name, keep, hidden)
}

// checkOffered reads the planned filter back as the client would, since a rule that is not ours to change may overrule it.
func (e *Editor) checkOffered(s *inventory.Server, keep, listed []string) error {
	planned := e.inventory().ByReader().Named(s.Name)
	at := slices.IndexFunc(planned, func(other *inventory.Server) bool { return other.Client == s.Client && sameEntry(other, s) })
	if at < 0 {
		return nil
	}
	loaded := planned[at].Merged()
	for _, tool := range slices.Concat(keep, listed) {
		switch isWanted := slices.Contains(keep, tool); {
		case isWanted == loaded.Filter.Permits(tool):
		case isWanted:
			return refusef("%s would stay hidden by %s, which needs your hand", tool, loaded.SettingThatHides(tool))
		default:
			return refusef("%s would still be offered, because of %s, which needs your hand", tool, cmp.Or(loaded.Filter.RuleFor(tool).Setting, "its filter"))
		}
	}
	for _, rule := range loaded.Filter.Rules {
		if keep == nil && rule.Hides {
			e.notef("%s is not about this entry alone, so it stays and may hide some of its tools", rule.Setting)
		}
	}
	return nil
}
