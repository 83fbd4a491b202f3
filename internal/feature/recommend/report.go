package recommend

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// BuildAdvice makes the document of a recommendation.
func BuildAdvice(header report.Header, result *Result) *report.Advice {
	s := result.Stack
	advice := &report.Advice{
		Header: header, Query: report.Optional(secret.Mask(result.Query)),
		Stack: report.AdviceStack{
			Languages: report.List(s.Languages), Frameworks: report.List(s.Frameworks), Databases: report.List(s.Databases),
			Infra: report.List(s.Infra), Needs: report.List(s.Needs),
		},
		Recommended: []report.AdvisedServer{}, Heavy: []report.AdvisedServer{}, Skipped: []report.SkippedServer{},
		Unmet: report.List(result.Unmet), Warnings: []string{}, Sources: []report.SearchedSource{},
	}
	for _, pick := range result.Picks {
		advice.Add(pick.Row(), pick.Heavy())
	}
	for _, skip := range result.Skipped {
		advice.Skipped = append(advice.Skipped, report.SkippedServer{
			Name: secret.Mask(skip.Name), Rule: skip.Rule, Reason: secret.Mask(skip.Reason), Superseded: skip.Superseded,
		})
	}
	for _, warning := range result.Warnings {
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
		Needs: report.List(p.Needs), Evidence: []report.ProjectSign{}, Alternatives: report.List(p.Alternatives), Notes: report.Optional(secret.Mask(p.Notes)),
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
