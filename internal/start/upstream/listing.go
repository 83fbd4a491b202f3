package upstream

import "time"

// Listing is one version of a server in the MCP registry. It proves that the publisher controls the namespace and
// that the packages point back to it; it is no review. All of Server is the publisher's text.
type Listing struct {
	Server ServerJSON  `json:"server"`
	Meta   ListingMeta `json:"_meta"`
}

// ListingMeta is what the registries add to the publisher's text.
type ListingMeta struct {
	Official struct {
		// Status is active, deprecated or deleted.
		Status    string    `json:"status"`
		UpdatedAt time.Time `json:"updatedAt,omitzero"`
	} `json:"io.modelcontextprotocol.registry/official"`
	PulseMCP struct {
		VisitorsFourWeeks int `json:"visitorsEstimateLastFourWeeks"`
	} `json:"com.pulsemcp/server,omitzero"`
}

// Active reports whether the listing is neither deprecated nor deleted. PulseMCP may give no status.
func (l Listing) Active() bool {
	return l.Meta.Official.Status == "active" || l.Meta.Official.Status == ""
}

// ServerJSON is a server.json. It may have only remotes, or neither packages nor remotes.
type ServerJSON struct {
	// Name is namespace/name.
	Name        string           `json:"name"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description"`
	Version     string           `json:"version"`
	Repository  ServerRepository `json:"repository,omitzero"`
	Packages    []ServerPackage  `json:"packages,omitempty"`
	Remotes     []Transport      `json:"remotes,omitempty"`
}

// ServerRepository is where the publisher says the source is.
type ServerRepository struct {
	URL    string `json:"url"`
	Source string `json:"source,omitempty"`
}

// ServerPackage is one way to run a server: its runner, RuntimeArguments, the package, then PackageArguments.
// Its runtimeHint, the publisher's choice of program, is left out: that must never be run as it stands.
type ServerPackage struct {
	// RegistryType is npm, pypi, oci, nuget, cargo or mcpb.
	RegistryType string `json:"registryType"`
	// Identifier is the package's name. For oci it includes the tag or digest, and there is no Version.
	Identifier string `json:"identifier"`
	// Version need not equal the server's, and in old listings it can be a dist-tag.
	Version              string    `json:"version,omitempty"`
	Transport            Transport `json:"transport"`
	RuntimeArguments     []Input   `json:"runtimeArguments,omitempty"`
	PackageArguments     []Input   `json:"packageArguments,omitempty"`
	EnvironmentVariables []Input   `json:"environmentVariables,omitempty"`
}

// Transport is how a package or a hosted server is spoken to.
type Transport struct {
	// Type is stdio, streamable-http or sse.
	Type string `json:"type"`
	// URL may have {name} parts, which Variables defines.
	URL       string           `json:"url,omitempty"`
	Headers   []Input          `json:"headers,omitempty"`
	Variables map[string]Input `json:"variables,omitempty"`
}

// Input is an argument, an environment variable, a header, or a variable inside one of those.
type Input struct {
	// Type is positional or named, for an argument.
	Type string `json:"type,omitempty"`
	// Name includes its dashes, for a named argument.
	Name string `json:"name,omitempty"`
	// Format is string, number, boolean or filepath.
	Format string `json:"format,omitempty"`
	// Value may have {name} parts, which Variables defines.
	Value      string           `json:"value,omitempty"`
	ValueHint  string           `json:"valueHint,omitempty"`
	Default    string           `json:"default,omitempty"`
	Variables  map[string]Input `json:"variables,omitempty"`
	IsRequired bool             `json:"isRequired,omitempty"`
	IsSecret   bool             `json:"isSecret,omitempty"`
}
