package report

import (
	"cmp"
	"strings"

	"github.com/mcpvet/mcpvet/internal/client"
	"github.com/mcpvet/mcpvet/internal/launch"
	"github.com/mcpvet/mcpvet/internal/rule"
)

// Report is what a scan found.
type Report struct {
	Header
	Home     string    `json:"home"`
	Project  Optional  `json:"project"`
	Files    []File    `json:"files"`
	Servers  []Server  `json:"servers"`
	Findings []Finding `json:"findings"`
}

// File is one config file.
type File struct {
	Path    string   `json:"path"`
	Client  string   `json:"client"`
	Readers []string `json:"readers"`
	Scope   string   `json:"scope"`
	// Status is "ok" or "unreadable".
	Status string `json:"status"`
}

// Server is one entry of one file.
type Server struct {
	Name    string   `json:"name"`
	Client  string   `json:"client"`
	Scope   string   `json:"scope"`
	Project Optional `json:"project"`
	File    string   `json:"file"`
	Line    Place    `json:"line"`
	Column  Place    `json:"column"`
	// Enabled follows the switches that the client obeys. Loads is also false where it ignores, refuses or hides the entry.
	Enabled bool `json:"enabled"`
	Loads   bool `json:"loads"`
	// Note says why the entry does not load, or what the client will ask for first.
	Note      Optional   `json:"note"`
	Transport Optional   `json:"transport"`
	Command   Optional   `json:"command"`
	Args      []string   `json:"args"`
	URL       Optional   `json:"url"`
	Env       []Variable `json:"env"`
	Headers   []Variable `json:"headers"`
	RemoteURL Optional   `json:"remote_url"`
	Package   *Package   `json:"package"`
}

// Variable is an env entry or a header, without its value.
type Variable struct {
	Name string `json:"name"`
	// State is "literal", "reference", "unset" or "empty".
	State string `json:"state"`
}

// Package is what an entry downloads.
type Package struct {
	Ecosystem string   `json:"ecosystem"`
	Name      string   `json:"name"`
	Version   Optional `json:"version"`
	Pinned    bool     `json:"pinned"`
}

// Finding is one problem.
type Finding struct {
	Rule     string        `json:"rule"`
	Severity rule.Severity `json:"severity"`
	Message  string        `json:"message"`
	Remedy   string        `json:"remedy"`
	Server   Optional      `json:"server"`
	Client   Optional      `json:"client"`
	File     Optional      `json:"file"`
	Line     Place         `json:"line"`
	Column   Place         `json:"column"`
	// Fingerprint stays the same when lines move or the checkout does, and derives from no secret.
	Fingerprint string    `json:"fingerprint"`
	Related     []Related `json:"related"`
}

// Related is another entry that takes part in a finding.
type Related struct {
	Server string `json:"server"`
	Client string `json:"client"`
	File   string `json:"file"`
	Line   Place  `json:"line"`
	// Runs says what sets a drifted copy apart, and Note marks it as "older" or "differs".
	Runs Optional `json:"runs"`
	Note Optional `json:"note"`
}

// Worst is the highest severity among findings, or 0 where there are none.
func Worst(findings []Finding) rule.Severity {
	var worst rule.Severity
	for _, finding := range findings {
		worst = max(worst, finding.Severity)
	}
	return worst
}

// Runs says in a few words what an entry starts or reaches.
func (s Server) Runs() string {
	switch {
	case s.RemoteURL != "":
		return string(s.RemoteURL)
	case s.Package != nil && s.Package.Ecosystem == launch.Git:
		return "git " + strings.TrimPrefix(s.Package.Name, "https://")
	case s.Package != nil:
		return s.Package.Ecosystem + " " + s.Package.Name
	case s.Transport == Optional(client.Stdio):
		return strings.Join(append([]string{string(s.Command)}, s.Args...), " ")
	}
	return cmp.Or(string(s.URL), "-")
}
