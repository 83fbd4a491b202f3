package configured

import (
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// Row masks a result into a row. skipped is why there is no result, and storedAt is zero for a fresh one.
func Row(name, skipped string, result probe.Result, storedAt time.Time) report.ProbedServer {
	row := report.ProbedServer{
		Name: name, Clients: []string{}, Warnings: report.List(result.Warnings), ToolNames: []string{},
		Heaviest: []report.ToolCost{}, Advice: []string{}, Changes: []report.ToolChange{}, StoredAt: report.Known(storedAt),
	}
	switch {
	case skipped != "":
		row.Status, row.Detail = report.ProbeSkipped, report.Optional(skipped)
	case result.Failure != nil:
		row.Status, row.FailureClass, row.Detail = report.ProbeFailed, report.Optional(result.Failure.Class), report.Optional(result.Failure.Detail)
	default:
		row.Status, row.Protocol, row.Transport = report.ProbeOK, report.Optional(result.Protocol), report.Optional(result.Transport)
		row.Tools, row.Tokens, row.LatencyMS = new(len(result.Tools)), new(result.Tokens), new(result.Latency.Milliseconds())
		for _, tool := range result.Tools {
			row.ToolNames = append(row.ToolNames, result.Mask(tool.Name))
		}
		slices.Sort(row.ToolNames)
	}
	return row
}
