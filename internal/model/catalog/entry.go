package catalog

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// The ecosystems of an entry beside npm, pypi and oci.
const (
	// Remote is a hosted server: it has a URL, which is also its InstallCmd.
	Remote = "remote"
	// Other is a server that only its InstallCmd describes, such as a local program or a git checkout.
	Other = "other"
)

// The levels of trust. Verified means that the artifact's hash was checked; it is no audit of the code.
const (
	Verified  = "verified"
	Candidate = "candidate"
)

// HeavyTools is the number of tools from which a server should be given a filter.
const HeavyTools = 15

// Entry is one server. An unknown number is nil; unknown text is "" here and null in JSON.
type Entry struct {
	Name        string `json:"name"`
	Category    string `json:"category"`
	Description string `json:"description,omitempty"`
	// Ecosystem is npm, pypi, oci, Remote or Other. If empty, it follows from InstallCmd, as do Package and URL.
	Ecosystem string `json:"ecosystem"`
	Package   string `json:"package,omitempty"`
	URL       string `json:"url,omitempty"`
	// Transport is "sse" for a hosted server that speaks only that, which its URL need not show.
	Transport string `json:"transport,omitempty"`
	// Auth is oauth, header or none, for a hosted server.
	Auth      string `json:"auth,omitempty"`
	SourceURL string `json:"source_url"`
	// MCPName is the server's name in the official registry, as its package claims it.
	MCPName string `json:"mcp_name,omitempty"`
	Release
	Figures
	report.Rating

	// Unpinned says why a package or image has no version.
	Unpinned string `json:"unpinned,omitempty"`
	// Withdrawn says that the pinned release is gone, deprecated or broken.
	Withdrawn string `json:"withdrawn,omitempty"`

	// Tools and Tokens (o200k) were counted on MeasuredVersion, which the pin may have left behind.
	Tools           *int   `json:"est_tools_count"`
	Tokens          *int   `json:"est_tokens,omitempty"`
	MeasuredVersion string `json:"measured_version,omitempty"`
	MeasuredOn      string `json:"measured_on,omitempty"`
	// ToolNames has the names that were counted, with spaces between. One string is quicker to decode than a list.
	ToolNames string `json:"tool_names,omitempty"`
	// ToolsSource names who counted, if we did not. Unlisted says why our own trial gave no list.
	ToolsSource string `json:"tools_source,omitempty"`
	Unlisted    string `json:"unlisted,omitempty"`
	Toolsets    Filter `json:"toolsets"`
	Narrow      Mode   `json:"narrow,omitzero"`

	// Downloads is npm's count for a month; PyPIRank is the place among PyPI's most downloaded.
	Downloads     *int   `json:"downloads_a_month,omitempty"`
	PyPIRank      *int   `json:"pypi_rank,omitempty"`
	DownloadsAsOf string `json:"downloads_as_of,omitempty"`

	RequiredEnv []string `json:"required_env,omitempty"`
	// OptionalEnv holds credentials that the server reads and can do without.
	OptionalEnv []string `json:"optional_env,omitempty"`
	// Hosts are those that it is known to call, model-labelled. They are proposed for its jail.
	Hosts []string `json:"hosts,omitempty"`
	// RequiredArgs follow the package or image. One like <path> is for the user to supply.
	RequiredArgs []string `json:"required_args,omitempty"`
	// Vendor says that the maker of the service behind the server publishes it.
	Vendor  bool    `json:"publisher_is_vendor,omitempty"`
	Signals Signals `json:"stack_signals,omitzero"`
	// DeprecatedFor is the successor: another entry's name, or a description of one that the catalog lacks.
	DeprecatedFor string `json:"deprecated_for,omitempty"`
	Notes         string `json:"notes"`

	// BuiltIn is set for an embedded entry.
	BuiltIn bool `json:"-"`
}

// Release is what an entry pins. Its fields only ever change together.
type Release struct {
	InstallCmd string `json:"install_cmd"`
	// Version is a package's version or an image's tag.
	Version string `json:"version"`
	// Integrity is npm's sha512-BASE64, a sha256-HEX for each file on PyPI with spaces between, or an image's digest.
	Integrity string `json:"pkg_integrity"`
	Trust     string `json:"trust"`
}

// Figures are what a refresh brings up to date. They describe the whole repository.
type Figures struct {
	// Stars, LastCommitDays, OpenIssues and Archived are as of LastChecked (YYYY-MM-DD), not of today.
	Stars          *int   `json:"stars"`
	LastCommitDays *int   `json:"last_commit_days"`
	OpenIssues     *int   `json:"open_issues"`
	Archived       bool   `json:"archived,omitempty"`
	LastChecked    string `json:"last_checked"`
	StatsSource    string `json:"stats_source,omitempty"`
	// CountsAsOf is set where Stars or OpenIssues are of another day than LastChecked, and is the earlier of their dates.
	CountsAsOf string `json:"counts_as_of,omitempty"`

	InRegistry      *bool  `json:"in_registry"`
	RegistryChecked string `json:"registry_checked,omitempty"`

	License string `json:"license"`
	// LicenseSource is "package" or "repository".
	LicenseSource string `json:"license_source,omitempty"`
}

// Signals are the signs, model-labelled, that a project uses what a server is for.
type Signals struct {
	// Dependencies are package names; for Go, prefixes of a module's path.
	Dependencies []string `json:"dependencies,omitempty"`
	Images       []string `json:"images,omitempty"`
	EnvPrefixes  []string `json:"env_prefixes,omitempty"`
	Files        []string `json:"files,omitempty"`
}

// MarshalJSON writes unknown text as null.
func (e Entry) MarshalJSON() ([]byte, error) {
	type plain Entry
	text, err := store.Encode(plain(e), "")
	// A quote inside a string is escaped, so these bytes can only be a member whose value is empty.
	return bytes.ReplaceAll(text, []byte(`":""`), []byte(`":null`)), err
}

// Target is the package, image or URL that the entry stands for, pinned where the entry is.
// It fails for an entry of the ecosystem Other, and for one whose names would not be safe on a command line.
func (e Entry) Target() (target.Target, error) {
	switch kind := target.Kind(e.Ecosystem); kind {
	case target.NPM, target.PyPI:
		return target.Parse(target.Target{Kind: kind, Name: e.Package, Version: e.Version}.String())
	case target.OCI:
		return target.Parse(target.Target{Kind: kind, Name: e.Package, Version: e.Version, Digest: e.Integrity}.String())
	case Remote:
		if t, err := target.Parse(e.URL); err != nil || t.Kind == target.URL {
			return t, err
		}
	}
	return target.Target{}, fmt.Errorf("%s is not a package, an image or a URL", e.Name)
}

// Retired says why the server should not be taken up any more, or gives "".
func (e Entry) Retired() string {
	switch {
	case e.DeprecatedFor != "":
		return "deprecated for " + e.DeprecatedFor
	case e.Withdrawn != "":
		return "deprecated: " + e.Withdrawn
	case e.Archived:
		return "deprecated: its repository is archived"
	}
	return ""
}

// Runs names what the entry stands for: its package, its URL, or else its command.
func (e Entry) Runs() string { return cmp.Or(e.Package, e.URL, e.InstallCmd) }

// complete fills in what a file may leave out.
func (e *Entry) complete() error {
	if e.Name == "" {
		return errors.New("an entry has no name")
	}
	if e.Ecosystem == "" {
		e.identify()
	}
	// A hash is on record under the version as its registry spells it.
	if t, err := e.Target(); err == nil && t.IsPackage() {
		e.Version = t.Version
	}
	if e.InstallCmd == "" {
		e.InstallCmd = e.standardCommand()
	}
	if e.Trust != Verified {
		e.Trust = Candidate
	}
	switch {
	case e.Score == nil:
		e.rate()
	case e.Classification == "":
		e.Classification = classify(*e.Score, e.Provisional)
	}
	return nil
}

func compareEntries(a, b Entry) int {
	return cmp.Or(strings.Compare(a.Category, b.Category), cmp.Compare(*b.Score, *a.Score), strings.Compare(a.Name, b.Name))
}
