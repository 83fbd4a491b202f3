package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Auditor checks entries.
type Auditor struct {
	Machine host.Machine
	// Services are asked about packages. Endpoints pings, and has HealthTimeout as its time-out.
	Services, Endpoints *upstream.Services
	// Candidates are the entries of the user's clients.
	Candidates []configured.Candidate
	// Probe shakes hands with the configured servers of these names. Where it is nil, none is started.
	Probe func(ctx context.Context, names []string) ([]*configured.Outcome, error)
	// RegistryFlag is the --registry that suggested commands need, or "".
	RegistryFlag string
}

// Checkup is what the audit found of one entry.
type Checkup struct {
	Entry Entry
	Health
	// Configured names the entries of the clients that run this server.
	Configured                       []string
	LatestVersion, ConfiguredVersion string
	// Drift is nil where there is nothing to compare the known tools with.
	Drift         *Drift
	Rotation      *Rotation
	RotationFault string

	handshakeFailed bool
	registryFlag    string
}

// parallelPings keeps a huge registry within the limit on open files.
const parallelPings = 500

// A run is one audit. Its one batch of probes is shared by all entries, and goes on beside their other checks.
type run struct {
	*Auditor
	probed func() ([]*configured.Outcome, error)
	pings  chan struct{}
}

// Audit checks all entries at once, and gives their results by tier and id.
func (a *Auditor) Audit(ctx context.Context, entries []Entry) ([]Checkup, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	setups := setupsOf(a.Candidates)
	matches := make([][]setup, len(entries))
	var names []string
	for i, entry := range entries {
		if len(entry.Invalid) > 0 {
			continue
		}
		matches[i] = matching(entry, setups)
		if a.whyNotStarted(matches[i]) == "" {
			for _, s := range matches[i] {
				names = append(names, s.name)
			}
		}
	}
	r := run{Auditor: a, pings: make(chan struct{}, parallelPings), probed: sync.OnceValues(func() ([]*configured.Outcome, error) {
		if len(names) == 0 {
			return nil, nil
		}
		return a.Probe(ctx, sortedSet(names))
	})}
	results := make([]Checkup, len(entries))
	var checks sync.WaitGroup
	for i, entry := range entries {
		checks.Go(func() { results[i] = r.check(ctx, entry, matches[i]) })
	}
	_, err := r.probed()
	if err != nil {
		cancel()
	}
	checks.Wait()
	if err != nil || ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	order := append(Tiers(), "")
	slices.SortStableFunc(results, func(a, b Checkup) int {
		return cmp.Or(slices.Index(order, a.Entry.Tier)-slices.Index(order, b.Entry.Tier), strings.Compare(a.Entry.ID, b.Entry.ID))
	})
	return results, nil
}

func (a *Auditor) whyNotStarted(matches []setup) string {
	switch {
	case len(matches) == 0:
		return "no client has it"
	case matches[0].skipped != "":
		return matches[0].skipped
	case a.Probe == nil:
		return "handshakes are off"
	}
	return ""
}

func (r run) check(ctx context.Context, entry Entry, matches []setup) Checkup {
	result := Checkup{Entry: entry, registryFlag: r.RegistryFlag}
	result.Rotation, result.RotationFault = entry.rotation(r.Machine.Now())
	if len(entry.Invalid) > 0 {
		result.Health = Health{Status: report.SchemaError, Detail: strings.Join(entry.Invalid, "; ")}
		return result
	}
	pkg := parseSource(entry.Package)
	result.Configured, result.ConfiguredVersion = describeSetups(pkg, matches)

	var asking sync.WaitGroup
	var endpoint Health
	var latest release
	if entry.HealthURL != "" {
		asking.Go(func() {
			r.pings <- struct{}{}
			endpoint = endpointHealth(ctx, r.Endpoints, entry.HealthURL)
			<-r.pings
		})
	}
	shaken := handshake{impossible: r.whyNotStarted(matches)}
	if pkg.isPublished() {
		onlyShown := (entry.HealthURL != "" || shaken.impossible == "") && !pkg.hasReadmeTools()
		asking.Go(func() { latest = r.latest(ctx, pkg, onlyShown) })
	}
	if shaken.impossible == "" {
		servers, _ := r.probed()
		shaken = handshakeOf(entry, matches, servers)
	}
	asking.Wait()

	result.LatestVersion = latest.version
	switch {
	case entry.HealthURL != "":
		result.Health = endpoint
	case shaken.CheckedBy != "":
		result.Health = shaken.Health
	case pkg.canBeLookedUp():
		if !pkg.isPublished() {
			latest = r.locate(ctx, pkg, entry.Package)
		}
		result.Health = packageHealth(latest)
		if len(matches) > 0 && (r.Probe != nil || matches[0].skipped != "") {
			result.Detail = strings.TrimPrefix(result.Detail+"; no handshake: "+shaken.impossible, "; ")
		}
	case len(matches) > 0:
		result.Health = Health{Status: report.Unchecked, Detail: "it has no package to look up, and there was no handshake: " + shaken.impossible}
	case pkg.kind == launch.Other:
		result.Health = Health{Status: report.Degraded, Detail: "no client has it, and npm has no package of such a name"}
	default:
		result.Health = Health{Status: report.Unreachable, Detail: "no client has it, and it has no package to look up"}
	}
	result.handshakeFailed = shaken.Status.Down()
	switch {
	case shaken.listed:
		result.Drift = compareTools(Live, entry.KnownTools, shaken.tools)
	case pkg.hasReadmeTools():
		result.Drift = readmeDrift(ctx, r.Services.GitHub, entry.KnownTools, latest)
	case result.handshakeFailed && entry.HealthURL != "":
		result.Drift = &Drift{Source: Live, Skipped: "the handshake failed: " + shaken.Detail}
	}
	return result
}

// latest looks a package up. A version that is only shown may not hold up the audit for longer than an endpoint could.
func (r run) latest(ctx context.Context, pkg source, onlyShown bool) release {
	if onlyShown {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, HealthTimeout)
		defer cancel()
	}
	return latestRelease(ctx, r.Services, pkg)
}

func describeSetups(pkg source, matches []setup) (names []string, version string) {
	var versions []string
	for _, s := range matches {
		names = append(names, s.label)
		if s.source.version != "" && s.source.key() == pkg.key() {
			versions = append(versions, s.source.version)
		}
	}
	return sortedSet(names), cmp.Or(strings.Join(sortedSet(versions), ", "), pkg.version)
}
