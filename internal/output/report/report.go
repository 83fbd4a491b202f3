package report

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Report is what a scan found.
type Report struct {
	Header
	Machine Optional `json:"machine"`
	// Home is null where Users or, in a merged report, Machines is set.
	Home     Optional `json:"home"`
	Project  Optional `json:"project"`
	Users    []User   `json:"users,omitempty"`
	Extent   *Extent  `json:"extent,omitempty"`
	Machines []Origin `json:"machines,omitempty"`
	Answers
	// Advisories is absent from the reports of early releases.
	Advisories *AdvisoryAge `json:"advisories,omitempty"`
	// Policies lists the policy files that were applied.
	Policies []string  `json:"policies"`
	Hidden   Hidden    `json:"hidden"`
	Files    []File    `json:"files"`
	Servers  []Server  `json:"servers"`
	Findings []Finding `json:"findings"`
}

// Origin is one scan that went into a merged report.
type Origin struct {
	Machine     string    `json:"machine"`
	User        string    `json:"user,omitempty"`
	Version     string    `json:"mcpvet_version"`
	GeneratedAt time.Time `json:"generated_at"`
	Home        Optional  `json:"home"`
	Project     Optional  `json:"project"`
	Extent      *Extent   `json:"extent,omitempty"`
	Hidden      Hidden    `json:"hidden"`
}

// Hidden counts the findings that a report leaves out.
type Hidden struct {
	Total    int `json:"total"`
	Policy   int `json:"policy"`
	Baseline int `json:"baseline"`
	// Findings are shown by --verbose.
	Findings []HiddenFinding `json:"-"`
}

// HiddenFinding is a finding that was left out. Reason is that of the policy's ignore, and "" for the baseline.
type HiddenFinding struct {
	Finding
	Reason string
}

// Add counts a finding as hidden.
func (h *Hidden) Add(f Finding, reason string) {
	h.Total++
	if reason == "" {
		h.Baseline++
	} else {
		h.Policy++
	}
	h.Findings = append(h.Findings, HiddenFinding{f, reason})
}

// Join counts what was hidden elsewhere too.
func (h *Hidden) Join(other Hidden) {
	h.Total, h.Policy, h.Baseline = h.Total+other.Total, h.Policy+other.Policy, h.Baseline+other.Baseline
	h.Findings = append(h.Findings, other.Findings...)
}

// File is one config file.
type File struct {
	Machine string   `json:"machine,omitempty"`
	User    string   `json:"user,omitempty"`
	Path    string   `json:"path"`
	Client  string   `json:"client"`
	Readers []string `json:"readers"`
	Scope   string   `json:"scope"`
	// Status is "ok" or "unreadable".
	Status string `json:"status"`
}

// Server is one entry of one file.
type Server struct {
	Machine string   `json:"machine,omitempty"`
	User    string   `json:"user,omitempty"`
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
	// HeadersHelper is set where a shell line makes more headers. The line may hold a secret, and so is left out.
	HeadersHelper bool `json:"headers_helper,omitempty"`
	// Guard is null unless the entry starts through mcpvet run.
	Guard *Guard `json:"guard"`
	// Step is what the user can do about the note.
	Step string `json:"-"`
}

// Guard is what mcpvet run does for an entry, beside filling in its stored secrets.
type Guard struct {
	// Locked is set where only approved tools pass.
	Locked bool `json:"locked"`
	// Tools lists the only ones that pass, and is null without a filter.
	Tools *[]string `json:"tools"`
	// Jail is null for a server that is not jailed.
	Jail *Jail `json:"jail"`
}

// Jail is what a jailed server is given.
type Jail struct {
	Read  []string `json:"read"`
	Write []string `json:"write"`
	Hosts []string `json:"hosts"`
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
	Machine  string   `json:"machine,omitempty"`
	User     string   `json:"user,omitempty"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy"`
	Server   Optional `json:"server"`
	Client   Optional `json:"client"`
	File     Optional `json:"file"`
	Line     Place    `json:"line"`
	Column   Place    `json:"column"`
	// Fingerprint stays the same when lines move or the checkout does, and derives from no secret.
	Fingerprint string    `json:"fingerprint"`
	Related     []Related `json:"related"`
	// Fixable is set where mcpvet fix has a remedy to try.
	Fixable bool `json:"fixable"`
	// Accept is text for a policy file, which hides this difference between copies and no other.
	Accept string `json:"accept,omitempty"`
	// Policy is the line of a policy that the finding comes from.
	Policy *PolicyLine `json:"policy,omitempty"`
	// Launch is a hash of what the entry runs, masked, where the finding is about that. A baseline holds while it stays.
	Launch string `json:"launch,omitempty"`
	// New marks an advisory that merge found, and that the machine's own report lacked.
	New bool `json:"new,omitempty"`
	// Secret is zero unless the finding is about one.
	Secret Secret `json:"-"`
	// OwnRemedy is set where the remedy that its rule's findings share would not mend it.
	OwnRemedy bool `json:"-"`
}

// LiesIn reports whether all the places of a finding are in those files. Drift between one of them and another is not.
func (f Finding) LiesIn(files map[string]bool) bool {
	return files[string(f.File)] && !slices.ContainsFunc(f.Related, func(other Related) bool { return !files[other.File] })
}

// Secret tells one secret from another, without its value.
type Secret struct {
	// Noun is what it is: "GitHub token".
	Noun string
	// Mark is the same for copies of it, within one run. It is never shown.
	Mark uint64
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

// IsLocal reports whether the client starts the entry's command. It ignores the URL if so, and otherwise the command.
func (s Server) IsLocal() bool { return s.Transport == "stdio" }

// OwnWords is the server's command line, without the mcpvet run in front of it.
func (s Server) OwnWords() []string {
	if dashes := slices.Index(s.Args, "--"); s.Guard != nil && dashes >= 0 && s.Args[0] == "run" {
		return s.Args[dashes+1:]
	}
	return append([]string{string(s.Command)}, s.Args...)
}

// Runs says in a few words what an entry starts or reaches.
func (s Server) Runs() string {
	switch {
	case s.RemoteURL != "":
		return string(s.RemoteURL)
	case s.Package != nil && s.Package.Ecosystem == "git":
		return "git " + strings.TrimPrefix(s.Package.Name, "https://")
	case s.Package != nil:
		return s.Package.Ecosystem + " " + s.Package.Name
	case s.IsLocal():
		return strings.Join(s.OwnWords(), " ")
	}
	return cmp.Or(string(s.URL), "-")
}

// Pin is the version of the entry's package, marked where it may move.
func (s Server) Pin() string {
	switch {
	case s.Package == nil:
		return ""
	case s.Package.Pinned:
		return string(s.Package.Version)
	}
	return strings.TrimSpace(string(s.Package.Version) + " (unpinned)")
}

// SortFindings puts findings worst first, then by rule, machine and place.
func SortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		if a.Severity != b.Severity || a.Rule != b.Rule {
			return cmp.Or(cmp.Compare(b.Severity, a.Severity), strings.Compare(a.Rule, b.Rule))
		}
		return cmp.Or(
			strings.Compare(a.Machine, b.Machine), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.Column, b.Column), cmp.Compare(a.Server, b.Server),
		)
	})
}

// Entry is one line of JSON Lines: an entry with its findings, the time of its scan and its machine.
type Entry struct {
	Header
	Machine Optional `json:"machine"`
	// Name is null in the row of a file that has findings and no entry.
	Name Optional `json:"name"`
	Server
	Findings []Finding `json:"findings"`
	// Changes and Silent stand in the row of a whole machine, which has no name either.
	Changes []Difference `json:"changes,omitempty"`
	Silent  bool         `json:"silent,omitempty"`
}
