package recommend

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// advice masks what the adviser found into the document.
func (a *adviser) advice(header report.Header, summary report.AdviceStack) *report.Advice {
	advice := &report.Advice{
		Header: header, Query: report.Optional(secret.Mask(a.query)), Stack: summary,
		Recommended: []report.AdvisedServer{}, Heavy: []report.AdvisedServer{}, Skipped: report.List(a.skipped),
		Unmet: report.List(a.unmet), Warnings: []string{}, Sources: []report.SearchedSource{},
	}
	for _, pick := range a.picks {
		advice.Add(pick.Row(), pick.Heavy())
	}
	answered := len(a.picks) > 0
	for i, skip := range advice.Skipped {
		advice.Skipped[i].Name, advice.Skipped[i].Reason = secret.Mask(skip.Name), secret.Mask(skip.Reason)
		answered = answered || skip.Rule == Native || (skip.Rule == NoSign && a.fit == byCategory)
	}
	advice.Miss = a.query != "" && !answered
	for _, warning := range slices.Concat(a.project.Warnings, a.warnings) {
		if warning.Line > 0 {
			warning.File += ":" + strconv.Itoa(warning.Line)
		}
		advice.Warnings = append(advice.Warnings, secret.Mask(warning.File+": "+warning.Cause))
	}
	return advice
}

// Row masks the pick into a row of the advice.
func (p Pick) Row() report.AdvisedServer {
	_, breakdown := catalog.Rate(p.Inputs())
	server := report.AdvisedServer{
		Name: secret.Mask(p.Name), Category: p.Category, Description: secret.Mask(p.Description),
		InstallCmd: maskedCommand(p.InstallCmd), RequiredEnv: report.List(p.RequiredEnv),
		Score: *p.Score, Provisional: p.Provisional, Breakdown: breakdown, Classification: p.Classification,
		Trust: p.Trust, Tools: p.Tools, Filter: report.Optional(p.Toolsets),
		Installed: len(p.InstalledIn) > 0, InstalledIn: report.List(p.InstalledIn),
		Needs: report.List(p.Needs), Evidence: []report.ProjectSign{}, Alternatives: report.List(p.Alternatives),
		Notes: report.Optional(secret.Mask(p.Notes)),
	}
	if p.Ecosystem == catalog.Remote {
		server.Transport = cmp.Or(p.Transport, "http")
	}
	if p.Package != "" {
		server.Pinned = new(!p.Unpinned())
	}
	for _, sign := range p.Evidence {
		server.Evidence = append(server.Evidence, report.ProjectSign{
			Kind: sign.Kind.String(), Name: secret.Mask(sign.Name), File: secret.Mask(sign.File),
		})
	}
	return server
}

// maskedCommand leaves a line as it is written unless it holds a secret.
func maskedCommand(line string) string {
	words, err := launch.Split(line)
	if masked := secret.MaskArgs(words); err == nil && strings.Join(masked, " ") != strings.Join(words, " ") {
		return launch.Join(masked)
	}
	return secret.Mask(line)
}
