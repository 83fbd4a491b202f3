package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// The ways to check health.
const (
	byHealthcheck = "healthcheck"
	byHandshake   = "handshake"
	byPackage     = "package"
)

// healthTimeout is the time that a health endpoint gets.
const healthTimeout = 5 * time.Second

// health is the outcome of one check. CheckedBy is "" where none was made.
type health struct {
	Status    report.AuditStatus
	CheckedBy report.Optional
	Detail    string
	Latency   time.Duration
}

func endpointHealth(ctx context.Context, services *upstream.Services, address string) health {
	start := time.Now()
	status, err := services.Ping(ctx, address)
	h := health{Status: report.Healthy, CheckedBy: byHealthcheck, Latency: time.Since(start)}
	if failure, failed := errors.AsType[*upstream.NetworkError](err); failed {
		h.Status, h.Detail = report.Unreachable, failure.Cause
	} else if status/100 != 2 {
		h.Status, h.Detail = report.Degraded, "HTTP "+strconv.Itoa(status)
	}
	return h
}

// release is the latest version of a package, or why it is unknown.
type release struct {
	version string
	// folder is where the package lies in its repository.
	repository, folder string
	err                error
	// unasked is set where err kept the question from being put.
	unasked bool
	// health is what the look-up says of the server, with what the registry holds against a release that exists.
	health
}

// lookUp asks for a package's latest version, or whether an image, a repository or a hosted server is still there.
// A version that is only shown may not hold up the audit for longer than an endpoint could.
func (r *run) lookUp(ctx context.Context, s source, field string, onlyShown bool) (found release) {
	if onlyShown {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, healthTimeout)
		defer cancel()
	}
	start := time.Now()
	switch s.kind {
	case launch.NPM:
		found = latestOnNPM(ctx, r.services.NPM, s.name)
	case launch.PyPI:
		latest, err := r.services.PyPI.Release(ctx, s.name, "")
		found = release{version: latest.Version, repository: latest.Repository, err: err}
		if latest.Yanked {
			found.Detail = "its latest version is yanked"
		}
	case launch.OCI:
		separator := ":"
		if strings.Contains(s.version, ":") {
			separator = "@"
		}
		_, found.err = r.services.OCI.Digest(ctx, s.name+separator+cmp.Or(s.version, "latest"))
	case launch.Git:
		repo, _ := upstream.ParseRepo(s.name)
		_, found.err = r.services.GitHub.Repository(ctx, repo)
	default:
		found.Detail, found.err = "its address answers", askAddress(ctx, r.endpoints, field)
	}
	found.folder = cmp.Or(found.folder, folderOf(found.repository))
	found.CheckedBy, found.Latency = byPackage, time.Since(start)
	switch _, silent := errors.AsType[*upstream.NetworkError](found.err); {
	case found.err == nil:
		found.Status = report.Healthy
	case silent, found.unasked:
		found.Status, found.Detail = report.Unreachable, found.err.Error()
	default:
		found.Status, found.Detail = report.Degraded, found.err.Error()
	}
	return found
}

func latestOnNPM(ctx context.Context, npm *upstream.NPM, name string) release {
	if _, err := npm.Registry(name); err != nil {
		return release{err: err, unasked: true}
	}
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
	r := release{version: latest.Version, repository: latest.Repository, folder: latest.Directory}
	if latest.Deprecated != "" {
		r.Detail = "deprecated: " + latest.Deprecated
	}
	return r
}

// folderOf gives the folder that a link like …/tree/main/src/git names in a repository of many servers.
func folderOf(repository string) string {
	_, rest, _ := strings.Cut(repository, "/tree/")
	_, folder, _ := strings.Cut(upTo(rest, "#"), "/")
	return folder
}

// askAddress accepts most refusals, as a sound MCP endpoint has many ways to refuse a bare GET.
func askAddress(ctx context.Context, services *upstream.Services, address string) error {
	status, err := services.Ping(ctx, address)
	if status == http.StatusNotFound {
		// Some servers route nothing but POST.
		ctx, cancel := context.WithTimeout(ctx, healthTimeout)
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
