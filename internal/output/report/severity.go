package report

import (
	"errors"
	"slices"
	"strings"
)

// Severity is how much a finding matters. The higher is the worse.
type Severity uint8

// The severities.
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
