package edit

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// Fix applies the remedies of the given rules, or of all. It leaves out any that would bring up a new finding.
func (e *Editor) Fix(ctx context.Context, pinner *Pinner, rules []string) (Outcome, error) {
	e.lineage.inPlace = true
	return newFixer(pinner, rules).fix(ctx, e)
}

// FixTree is Fix for every project in and below this one. With nearest, each has the nearest policy.
func (e *Editor) FixTree(ctx context.Context, pinner *Pinner, rules []string, nearest bool) (Outcome, error) {
	projects, err := scan.Projects(e.options.Clients, nearest, e.judge)
	if err != nil {
		return Outcome{}, err
	}
	owners := map[string]string{}
	for _, project := range projects {
		for _, file := range project.Files {
			owners[file.File] = project.Machine.Project
		}
	}
	var whole Outcome
	for _, project := range projects {
		dir := project.Machine.Project
		if project.Broken != nil {
			// What its policy would have kept us from is unknown.
			whole.Left = append(whole.Left, Left{*project.Broken, e.machine.Display(dir) + " is left as it is, until you correct its policy"})
			whole.Unfinished = true
			continue
		}
		editor := New(project.Judge, inventory.Options{ProjectOnly: true, Clients: e.options.Clients}, e.plan)
		editor.machine = project.Machine
		f := newFixer(pinner, rules)
		f.isOthers = func(file *inventory.File) bool { return owners[file.File] != "" && owners[file.File] != dir }
		outcome, err := f.fix(ctx, editor)
		if err == nil {
			outcome, err = editor.Enforce(outcome)
		}
		if err != nil {
			return Outcome{}, err
		}
		whole.Fixed, whole.Left = append(whole.Fixed, outcome.Fixed...), append(whole.Left, outcome.Left...)
		whole.Unfinished = whole.Unfinished || outcome.Unfinished
		e.note(editor.Notes...)
	}
	return whole, nil
}

type fixer struct {
	places
	pinner *Pinner
	rules  []string
	// isOthers picks out the files that another project of a tree answers for.
	isOthers func(*inventory.File) bool
	// reasons says why a remedy is not applied. excuses says why a finding stays though its remedy may still be tried.
	reasons, excuses map[findingKey]string
	// suspects holds, for a finding that came up during a run, the remedies of the round before.
	suspects   map[findingKey]causes
	unfinished bool
}

// causes are the findings that one round mended, by the places that their remedies changed.
type causes map[place][]rule.Finding

func newFixer(pinner *Pinner, rules []string) *fixer {
	return &fixer{
		places: newPlaces(), pinner: pinner, rules: rules, isOthers: func(*inventory.File) bool { return false },
		reasons: map[findingKey]string{}, excuses: map[findingKey]string{},
	}
}

func (f *fixer) fix(ctx context.Context, e *Editor) (Outcome, error) {
	inv, before := f.scan(e)
	// Each run but the last rules out a remedy, so they come to an end.
	for {
		rewind, revision, ruledOut := e.mark(), e.plan.Revision(), len(f.reasons)
		after, err := f.run(ctx, e, inv, before)
		if err != nil {
			return Outcome{}, err
		}
		if e.plan.Revision() == revision {
			rewind()
			return f.outcome(before, after), nil
		}
		f.withdrawCauses(inv, before, after)
		f.withdrawFutile(after)
		if len(f.reasons) == ruledOut {
			return f.outcome(before, after), nil
		}
		rewind()
	}
}

func (f *fixer) scan(e *Editor) (*inventory.Inventory, []rule.Finding) {
	// One round may take back what another did, under the other name of a linked file.
	maps.DeleteFunc(e.planned, func(path string, _ *document.Document) bool { return !e.plan.Changes(path) })
	inv := e.inventory()
	inv.Files = slices.DeleteFunc(inv.Files, f.isOthers)
	inv.Servers = slices.DeleteFunc(inv.Servers, func(s *inventory.Server) bool { return f.isOthers(s.File) })
	findings := scan.Findings(inv, scan.Options{Judge: e.judge}).Findings
	for i := range findings {
		f.takeOffer(e, &findings[i])
	}
	return inv, findings
}

// takeOffer makes a finding's offer its remedy, where the user has named the rule.
func (f *fixer) takeOffer(e *Editor, finding *rule.Finding) {
	if finding.Offer == nil || !slices.Contains(f.rules, finding.Rule.ID) {
		return
	}
	var doc *document.Document
	if finding.Server != nil && finding.File != finding.Server.File.File {
		var err error
		doc, err = e.open(settingsFile(finding.File))
		if err != nil {
			f.leave(*finding, err)
			return
		}
		finding.EditsIn = finding.File
	}
	finding.Edits, finding.Remedy = finding.Offer(doc), finding.ByHand()
}

// run applies remedies in rounds and scans after each, as one may change what the next must do.
func (f *fixer) run(ctx context.Context, e *Editor, inv *inventory.Inventory, findings []rule.Finding) ([]rule.Finding, error) {
	f.suspects, f.origins = map[findingKey]causes{}, map[place]string{}
	tried := map[findingKey]int{}
	for {
		due := f.due(e, findings, tried)
		if len(due) == 0 {
			return findings, nil
		}
		for key := range f.keysOf(due) {
			tried[key]++
		}
		revision := e.plan.Revision()
		mended, err := f.round(ctx, e, inv, due)
		if err != nil {
			return nil, err
		}
		if e.plan.Revision() == revision {
			continue
		}
		known := f.keysOf(findings)
		inv, findings = f.scan(e)
		for _, finding := range findings {
			if !known[f.keyOf(finding)] {
				f.suspects[f.keyOf(finding)] = mended
			}
		}
	}
}

// A remedy is a patch, and the findings that it mends.
type remedy struct {
	*patch
	mends []rule.Finding
	// in is the file that the patch was worked out from.
	in *inventory.File
}

func (f *fixer) round(ctx context.Context, e *Editor, inv *inventory.Inventory, due []rule.Finding) (causes, error) {
	files := map[string]*inventory.File{}
	for _, file := range inv.Files {
		files[file.File] = file
	}
	var remedies []remedy
	switch turnOf(due[0]) {
	case moving:
		return f.relocate(e, files[due[0].File], due[0])
	case pinning:
		remedies = f.repin(ctx, e, inv, due)
	default:
		for _, finding := range due {
			remedies = append(remedies, ruleRemedy(e, finding, files[finding.File]))
		}
	}
	return f.land(e, remedies)
}

// ruleRemedy is the one whose edits the finding brings along.
func ruleRemedy(e *Editor, finding rule.Finding, file *inventory.File) remedy {
	if finding.Server != nil {
		file = finding.Server.File
	}
	p := &patch{source: file.Source, client: file.Client, edits: finding.Edits, steps: []string{e.wordsFor(finding)}}
	if finding.EditsIn != "" {
		p.source = settingsFile(finding.EditsIn)
	}
	if finding.Rule.Is(rule.Malware | rule.Secret) {
		p.notes = []string{aftercare(finding)}
	}
	if finding.Caution != "" && finding.Server != nil {
		p.notes = append(p.notes, finding.Name+": "+finding.Caution)
	}
	return remedy{p, []rule.Finding{finding}, file}
}

func (f *fixer) land(e *Editor, remedies []remedy) (causes, error) {
	var patches []*patch
	for _, ofFile := range lists.GroupBy(remedies, func(r remedy) *inventory.File { return r.in }) {
		if err := e.confirm(ofFile[0].in); err != nil {
			return nil, err
		}
		for _, r := range ofFile {
			patches = append(patches, r.patch)
		}
	}
	e.applyAll(patches)
	mended := causes{}
	for _, r := range remedies {
		for _, finding := range r.mends {
			if r.err != nil {
				f.leave(finding, r.err)
			} else {
				mended[f.placeOf(finding)] = append(mended[f.placeOf(finding)], finding)
			}
		}
	}
	return mended, nil
}

func (f *fixer) leave(finding rule.Finding, err error) {
	f.reasons[f.keyOf(finding)] = oneLine(err)
	f.unfinished = f.unfinished || errors.Is(err, ErrUnverified)
}

func (f *fixer) isLeft(finding rule.Finding) bool { return f.reasons[f.keyOf(finding)] != "" }

func (f *fixer) selects(finding rule.Finding) bool {
	return len(f.rules) == 0 || slices.Contains(f.rules, finding.Rule.ID)
}
