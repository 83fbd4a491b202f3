package fleet

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// source is what an entry's package field names: an npm or PyPI package, an image, a URL or a local program.
type source struct{ kind, name, version string }

// The kinds of source beside the ecosystems.
const (
	remoteKind = "url"
	localKind  = "local"
)

// parseSource takes a name without a prefix for an npm package, as registries always have.
func parseSource(text string) source {
	kind, name, _ := strings.Cut(text, ":")
	switch {
	case kind == "github", strings.HasPrefix(kind, "git+"):
		address, ref, _ := strings.Cut(strings.TrimPrefix(text, "git+"), "#")
		return source{launch.Git, strings.TrimSuffix(address, ".git"), ref}
	case strings.HasPrefix(name, "//"):
		return source{kind: remoteKind, name: endpointName(text)}
	case kind == localKind, kind == launch.Git, kind == launch.Other:
		return source{kind: kind, name: name}
	case kind == "docker":
		text = "oci:" + name
	case kind == text:
		text = "npm:" + text
	}
	if t, err := target.Parse(text); err == nil {
		return source{string(t.Kind), t.Name, t.Version}
	}
	// A range or an extra, as in pkg@^1.2 and pkg[cli]>=1, is no target, and still names the package.
	afterScope := min(len(text), len("npm:@"))
	if end := strings.IndexAny(text[afterScope:], "@[<>=~!"); end >= 0 {
		if t, err := target.Parse(strings.TrimSpace(text[:afterScope+end])); err == nil {
			rest := text[afterScope+end:]
			version := strings.TrimPrefix(rest[strings.IndexByte(rest, ']')+1:], "@")
			return source{string(t.Kind), t.Name, strings.TrimPrefix(version, "==")}
		}
	}
	return source{kind: launch.Other, name: text}
}

// endpointName is a URL without the parts that hold keys, since it is written to the registry.
func endpointName(address string) string {
	address = upTo(address, "?#")
	scheme, rest, found := strings.Cut(address, "://")
	if found {
		address = scheme + "://" + rest[strings.LastIndexByte(upTo(rest, "/"), '@')+1:]
	}
	return secret.Mask(strings.TrimSuffix(address, "/"))
}

// String is the source as a package field, without its version.
func (s source) String() string {
	if s.kind == launch.NPM || s.kind == remoteKind {
		return s.name
	}
	return s.kind + ":" + s.name
}

// key is the same for two spellings of one package.
func (s source) key() string { return s.kind + ":" + launch.CanonicalName(s.kind, s.name) }

func (s source) isPublished() bool { return s.kind == launch.NPM || s.kind == launch.PyPI }

// hasReadmeTools reports whether the package follows the convention that lists its tools in its README.
func (s source) hasReadmeTools() bool {
	name := launch.CanonicalName(s.kind, s.name)
	return s.isPublished() && strings.HasPrefix(name[strings.IndexByte(name, '/')+1:], "mcp-server-")
}

// canBeLookedUp reports whether there is a service or an address to ask about the source.
func (s source) canBeLookedUp() bool {
	switch s.kind {
	case launch.Git:
		repo, named := upstream.ParseRepo(s.name)
		return named && repo.OnGitHub()
	case remoteKind:
		return strings.HasPrefix(s.name, "http") && !strings.Contains(s.name, secret.Hidden) && !secret.HasReference(s.name)
	}
	return s.isPublished() || s.kind == launch.OCI
}
