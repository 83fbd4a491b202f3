package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// release is the latest version of a package, or why it is unknown.
type release struct {
	version string
	// folder is where the package lies in its repository.
	repository, folder string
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
	r = release{version: latest.Version, repository: latest.Repository, folder: folderOf(latest.Repository), err: err}
	if latest.Yanked {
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
	r := release{version: latest.Version, repository: latest.Repository, folder: cmp.Or(latest.Directory, folderOf(latest.Repository))}
	if latest.Deprecated != "" {
		r.remark = "deprecated: " + latest.Deprecated
	}
	return r
}

// folderOf gives the folder that a link like …/tree/main/src/git names in a repository of many servers.
func folderOf(repository string) string {
	_, rest, _ := strings.Cut(repository, "/tree/")
	rest, _, _ = strings.Cut(rest, "#")
	_, folder, _ := strings.Cut(rest, "/")
	return folder
}

// locate asks whether an image, a repository or a hosted server is still there. None of them has a latest version.
func (r run) locate(ctx context.Context, s source, field string) (found release) {
	defer func(start time.Time) { found.took = time.Since(start) }(time.Now())
	switch s.kind {
	case launch.OCI:
		separator := ":"
		if strings.Contains(s.version, ":") {
			separator = "@"
		}
		_, found.err = r.Services.OCI.Digest(ctx, s.name+separator+cmp.Or(s.version, "latest"))
	case launch.Git:
		repo, _ := upstream.ParseRepo(s.name)
		_, found.err = r.Services.GitHub.Repository(ctx, repo)
	default:
		found.err = askAddress(ctx, r.Endpoints, field)
		if found.err == nil {
			found.remark = "its address answers"
		}
	}
	return found
}

// askAddress accepts most refusals, as a sound MCP endpoint has many ways to refuse a bare GET.
func askAddress(ctx context.Context, services *upstream.Services, address string) error {
	status, err := services.Ping(ctx, address)
	if status == http.StatusNotFound {
		// Some servers route nothing but POST.
		ctx, cancel := context.WithTimeout(ctx, HealthTimeout)
		defer cancel()
		err := services.Post(ctx, address, []byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
		if refusal, refused := errors.AsType[*upstream.StatusError](err); refused {
			status = refusal.Status
		} else if err == nil {
			return nil
		}
	}
	if status == http.StatusNotFound || status == http.StatusGone || status >= http.StatusInternalServerError {
		return fmt.Errorf("HTTP %d", status)
	}
	return err
}
