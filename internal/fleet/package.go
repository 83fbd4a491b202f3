package fleet

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/launch"
	"github.com/mcpvet/mcpvet/internal/secret"
	"github.com/mcpvet/mcpvet/internal/target"
	"github.com/mcpvet/mcpvet/internal/upstream"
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
	case strings.HasPrefix(name, "//"):
		return source{kind: remoteKind, name: endpointName(text)}
	case kind == localKind, kind == launch.Git, kind == launch.Other:
		return source{kind: kind, name: name}
	case kind == text:
		text = "npm:" + text
	}
	t, err := target.Parse(text)
	if err != nil {
		// A range, as in pkg@^1.2, is no target, and still names the package.
		if at := strings.LastIndexAny(text, "@"); at > len("npm:") {
			if t, err = target.Parse(text[:at]); err == nil {
				t.Version = text[at+1:]
			}
		}
	}
	if err != nil {
		return source{kind: launch.Other, name: text}
	}
	return source{string(t.Kind), t.Name, t.Version}
}

// endpointName is a URL without the parts that hold keys, since it is written to the registry.
func endpointName(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	scheme, rest, found := strings.Cut(address, "://")
	if authority, _, _ := strings.Cut(rest, "/"); found {
		address = scheme + "://" + rest[strings.LastIndexByte(authority, '@')+1:]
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

// release is the latest version of a package, or why it is unknown.
type release struct {
	version, repository string
	// remark is what the registry holds against a release that exists.
	remark string
	err    error
	// unasked is set where err kept the question from being put.
	unasked bool
	took    time.Duration
}

func latestRelease(ctx context.Context, services *upstream.Services, s source) (r release) {
	if s.kind == launch.NPM {
		if _, err := services.NPM.Registry(s.name); err != nil {
			return release{err: err, unasked: true}
		}
	}
	defer func(start time.Time) { r.took = time.Since(start) }(time.Now())
	if s.kind == launch.NPM {
		return latestOnNPM(ctx, services.NPM, s.name)
	}
	latest, err := services.PyPI.Release(ctx, s.name, "")
	if r = (release{version: latest.Version, repository: latest.Repository, err: err}); latest.Yanked {
		r.remark = "its latest version is yanked"
	}
	return r
}

func latestOnNPM(ctx context.Context, npm *upstream.NPM, name string) release {
	p, err := npm.Package(ctx, name)
	switch {
	case err != nil:
		return release{err: err}
	case p.Unpublished:
		return release{err: errors.New("the package was unpublished")}
	case p.Held():
		return release{err: errors.New("npm holds the name with a placeholder")}
	}
	latest, err := p.Release(p.Tags["latest"])
	if err != nil {
		return release{err: errors.New("the npm registry names no latest version")}
	}
	r := release{version: latest.Version, repository: latest.Repository}
	if latest.Deprecated != "" {
		r.remark = "deprecated: " + latest.Deprecated
	}
	return r
}
