package upstream

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"
)

// NPMRelease is one version as the registry describes it. The publisher wrote all of it but the hashes and signatures.
type NPMRelease struct {
	Name, Version, Description string
	License                    string
	// Repository is as declared: a URL, or a short form such as owner/repo. ParseRepo reads it.
	Repository string
	// Directory is the package's folder in a repository of many, or "".
	Directory string
	// MCPName is the entry in the MCP registry that the package claims.
	MCPName string
	// Deprecated is the publisher's message, or "".
	Deprecated   string
	Scripts      map[string]string
	Dependencies []string
	// Runnable says that the package declares a program for npx to start.
	Runnable bool
	// Published is zero where the registry does not say.
	Published time.Time
	// Integrity is like sha512-BASE64. Very old versions have only Shasum, a SHA-1 in hex.
	Integrity, Shasum string
	Signatures        []Signature
	// Provenance says that an attestation is declared. It is not checked.
	Provenance bool

	tarball string
	engines looseMap
}

// Release gives one exact version, or ErrNotFound.
func (p *NPMPackage) Release(version string) (NPMRelease, error) {
	raw, found := p.versions[version]
	if !found {
		return NPMRelease{}, ErrNotFound
	}
	var v struct {
		Description, MCPName                 looseText
		License, Repository, Deprecated, Bin any
		Scripts, Dependencies, Engines       looseMap
		Dist                                 struct {
			Tarball, Integrity, Shasum string
			Signatures                 []Signature
			Attestations               any
		}
	}
	if json.Unmarshal(raw, &v) != nil {
		return NPMRelease{}, errors.New("the npm registry's record of that version is not in its format")
	}
	release := NPMRelease{
		Name:         p.Name,
		Version:      version,
		Description:  string(v.Description),
		License:      textOrMember(v.License, "type"),
		Repository:   textOrMember(v.Repository, "url"),
		MCPName:      string(v.MCPName),
		Scripts:      map[string]string{},
		Dependencies: slices.Sorted(maps.Keys(v.Dependencies)),
		Runnable:     v.Bin != nil,
		Published:    p.Published(version),
		Integrity:    v.Dist.Integrity,
		Shasum:       v.Dist.Shasum,
		Signatures:   v.Dist.Signatures,
		Provenance:   v.Dist.Attestations != nil,
		tarball:      v.Dist.Tarball,
		engines:      v.Engines,
	}
	if message, _ := v.Deprecated.(string); message != "" || v.Deprecated == true {
		release.Deprecated = cmp.Or(message, "no reason given")
	}
	if repository, isObject := v.Repository.(map[string]any); isObject {
		release.Directory, _ = repository["directory"].(string)
	}
	for name, command := range v.Scripts {
		release.Scripts[name] = string(command)
	}
	return release, nil
}

// textOrMember reads a field that is a string, an object with that member, or in old packages a list of those.
func textOrMember(value any, member string) string {
	switch value := value.(type) {
	case string:
		return value
	case map[string]any:
		return textOrMember(value[member], member)
	case []any:
		if len(value) > 0 {
			return textOrMember(value[0], member)
		}
	}
	return ""
}
