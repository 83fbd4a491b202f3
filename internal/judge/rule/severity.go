package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Severity is how much a finding matters.
type Severity = report.Severity

// The severities. In a finding, the zero value stands for its rule's.
const (
	Info     = report.Info
	Low      = report.Low
	Medium   = report.Medium
	High     = report.High
	Critical = report.Critical
)

// atMost lowers a severity to what the evidence bears.
func atMost(severity Severity, evidence client.Evidence) Severity {
	if evidence == client.Confirmed {
		return severity
	}
	return min(severity, Low)
}
