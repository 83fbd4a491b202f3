package rule

import (
	"errors"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Severity is how much a finding matters. The higher is the worse.
type Severity uint8

// The severities. In a finding, the zero value stands for its rule's.
const (
	Info Severity = iota + 1
	Low
	Medium
	High
	Critical
)

// SeverityNames lists the severities, worst first.
func SeverityNames() []string { return []string{"critical", "high", "medium", "low", "info"} }

func (s Severity) String() string {
	if s < Info || s > Critical {
		return "unknown"
	}
	return SeverityNames()[Critical-s]
}

// MarshalText spells the severity in JSON.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a severity's name, in any letter case.
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(SeverityNames(), strings.ToLower(string(text)))
	if i < 0 {
		return errors.New("a severity is one of " + strings.Join(SeverityNames(), ", "))
	}
	*s = Critical - Severity(i)
	return nil
}

// atMost lowers a severity to what the evidence bears.
func atMost(severity Severity, evidence client.Evidence) Severity {
	if evidence == client.Confirmed {
		return severity
	}
	return min(severity, Low)
}
