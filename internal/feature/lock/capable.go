package lock

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// OnlyCapable is what a server offers a client that declares capabilities, and no other.
func OnlyCapable(result probe.Result) (extra tooldef.Listing) {
	if result.Capable == nil {
		return extra
	}
	if result.Capable.Instructions != result.Instructions {
		extra.Instructions = result.Capable.Instructions
	}
	plain := byName(offerOf(result.Masked(result.Mask)).Tools)
	for i, masked := range result.Capable.Masked(result.Mask).Tools {
		t := recorded(masked)
		if !slices.ContainsFunc(plain[t.name()], t.equals) {
			extra.Tools = append(extra.Tools, result.Capable.Tools[i])
		}
	}
	return extra
}

// keepingCapable keeps what was approved for capable clients, where this run could not ask as one.
func (r Record) keepingCapable(earlier []Record) Record {
	for _, locked := range earlier {
		if r.Capable == nil && locked.Launch == r.Launch {
			r.Capable = locked.Capable
		}
	}
	return r
}

// capableFindings judges the text that takes capabilities. A check against a record that knows nothing of it does not.
func (in *Inspection) capableFindings(approving bool) []rule.Finding {
	var probed []rule.Probed
	for _, o := range in.survey.Outcomes {
		if approving || !in.review.Standings[o].plainOnly {
			probed = append(probed, rule.Probed{Name: o.Name, Entries: o.Entries, Listing: OnlyCapable(o.Result), Line: o.Line})
		}
	}
	return rule.Texts(probed)
}

// unrecorded is what an approval adds to a record that was made without capabilities.
func (in *Inspection) unrecorded(o *configured.Outcome) []report.ToolChange {
	if !in.review.Standings[o].plainOnly {
		return nil
	}
	return diffOffers(offer{}, offerOf(OnlyCapable(o.Result).Masked(o.Mask)))
}

func (in *Inspection) noteUnrecorded() {
	for i, o := range in.survey.Outcomes {
		row := &in.survey.Report.Servers[i]
		row.Changes = joinChanges(row.Changes, in.unrecorded(o))
	}
}
