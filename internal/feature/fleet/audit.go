package fleet

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Checkup is what the audit found of one entry.
type Checkup struct {
	Entry Entry
	// AuditedServer is its row of the report, and so is masked.
	report.AuditedServer

	// configured names the entries of the clients that run this server.
	configured      []string
	rotationFault   string
	handshakeFailed bool
	// registryFlag is the --registry that suggested commands need, or "".
	registryFlag string
}

// parallelPings keeps a huge registry within the limit on open files.
const parallelPings = 500

// A run is one audit. Its one batch of probes is shared by all entries, and goes on beside their other checks.
type run struct {
	Request
	// services are asked about packages. endpoints pings, and has healthTimeout as its time-out.
	services, endpoints *upstream.Services
	pings               chan struct{}
	secrets             *grants.Index
	// survey may be read once probing is done.
	survey  *configured.Survey
	probing sync.WaitGroup
}

// audit checks the entries against the servers of the user's clients, and judges those that it started.
func (r Request) audit(ctx context.Context, setups []setup, entries []Entry) ([]Checkup, report.Judged, error) {
	m := r.Judge.Machine
	shared := &run{
		Request: r, pings: make(chan struct{}, parallelPings), survey: configured.NewSurvey(m, r.Version, nil),
		services:  upstream.New(m, upstream.Options{Version: r.Version, Timeout: r.Timeout}),
		endpoints: upstream.New(m, upstream.Options{Version: r.Version, Timeout: healthTimeout}),
	}
	var unread error
	shared.secrets, unread = grants.LoadIndex(m)
	results, err := shared.checkAll(ctx, setups, entries)
	// Of what was not probed, only the fleet's own servers concern an audit.
	survey := shared.survey
	survey.Unprobed = nil
	if unread != nil {
		survey.Notes = append(survey.Notes, secret.Mask("rotations by mcpvet secret set are not counted: "+unread.Error()))
	}
	for _, s := range setups {
		if slices.ContainsFunc(results, func(c Checkup) bool { return slices.Contains(c.configured, s.label) }) {
			survey.Unprobed = append(survey.Unprobed, s.Violations...)
		}
	}
	for _, unread := range rule.Unreadable(r.Inventory) {
		note := m.Display(unread.File) + " cannot be read, so its servers get no handshake; mcpvet scan says why"
		survey.Notes = append(survey.Notes, note)
	}
	return results, survey.Judged(r.Judge, r.Inventory.Files...).Judged, err
}

// checkAll checks all entries at once, and gives their results by tier and id.
func (r *run) checkAll(ctx context.Context, setups []setup, entries []Entry) ([]Checkup, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	matches := make([][]setup, len(entries))
	var names []string
	for i, entry := range entries {
		matches[i] = matching(entry, setups)
		if len(entry.Invalid) == 0 && r.whyNotStarted(matches[i]) == "" {
			for _, s := range matches[i] {
				names = append(names, s.Entry.Name)
			}
		}
	}
	var errProbe error
	if len(names) > 0 {
		r.probing.Go(func() {
			errProbe = r.probe(ctx, lists.SortedSet(names))
			if errProbe != nil {
				cancel()
			}
		})
	}
	results := make([]Checkup, len(entries))
	var checks sync.WaitGroup
	for i, entry := range entries {
		checks.Go(func() { results[i] = r.check(ctx, entry, matches[i]) })
	}
	checks.Wait()
	r.probing.Wait()
	if err := cmp.Or(errProbe, ctx.Err()); err != nil {
		return nil, err
	}
	order := append(Tiers(), "")
	slices.SortStableFunc(results, func(a, b Checkup) int {
		byTier := slices.Index(order, a.Entry.Tier) - slices.Index(order, b.Entry.Tier)
		return cmp.Or(byTier, strings.Compare(a.Entry.ID, b.Entry.ID))
	})
	return results, nil
}

// probe shakes hands with the configured servers of these names.
func (r *run) probe(ctx context.Context, names []string) error {
	request := r.Request.Request
	request.Names = names
	m := &request.Judge.Machine
	// The address is a credential, and a server that inherits it may print it.
	m.Environ = slices.DeleteFunc(slices.Clone(m.Environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return strings.EqualFold(name, WebhookVariable)
	})
	survey, err := request.Run(ctx)
	if err == nil {
		r.survey, err = survey, lock.NoteChanges(request.Judge, survey)
	}
	return err
}

func (r *run) whyNotStarted(matches []setup) string {
	switch {
	case len(matches) == 0:
		return "no client has it"
	case matches[0].Skipped != "":
		return matches[0].Skipped
	case r.NoSpawn:
		return "handshakes are off"
	}
	return ""
}

func (r *run) check(ctx context.Context, entry Entry, matches []setup) Checkup {
	_, sla := promise(entry.Tier)
	result := Checkup{Entry: entry, registryFlag: r.File, AuditedServer: report.AuditedServer{
		ID: secret.Mask(entry.ID), Name: masked(entry.Name), Line: report.Place(entry.Line),
		Tier: report.Optional(entry.Tier), SLA: sla,
	}}
	result.Entry.takeStoredDates(r.secrets, matches)
	result.noteRotation(r.Judge.Machine.Now())
	if len(entry.Invalid) > 0 {
		result.Status, result.Detail = report.SchemaError, masked(strings.Join(entry.Invalid, "; "))
		return result
	}
	pkg := parseSource(entry.Package)
	result.noteSetups(pkg, matches)

	var asking sync.WaitGroup
	var found health
	var latest release
	if entry.HealthURL != "" {
		asking.Go(func() {
			r.pings <- struct{}{}
			found = endpointHealth(ctx, r.endpoints, entry.HealthURL)
			<-r.pings
		})
	}
	shaken := handshake{impossible: r.whyNotStarted(matches)}
	if pkg.isPublished() {
		onlyShown := (entry.HealthURL != "" || shaken.impossible == "") && !pkg.hasReadmeTools()
		asking.Go(func() { latest = r.lookUp(ctx, pkg, entry.Package, onlyShown) })
	}
	if shaken.impossible == "" {
		r.probing.Wait()
		shaken = handshakeOf(entry, matches, r.survey.Outcomes)
	}
	asking.Wait()

	switch {
	case entry.HealthURL != "":
		// The endpoint has the last word.
	case shaken.CheckedBy != "":
		found = shaken.health
	case pkg.canBeLookedUp():
		if !pkg.isPublished() {
			latest = r.lookUp(ctx, pkg, entry.Package, false)
		}
		found = latest.health
		if len(matches) > 0 && (!r.NoSpawn || matches[0].Skipped != "") {
			found.Detail = strings.TrimPrefix(found.Detail+"; no handshake: "+shaken.impossible, "; ")
		}
	case len(matches) > 0:
		found = health{Status: report.Unchecked, Detail: "it has no package to look up, and there was no handshake: " + shaken.impossible}
	case pkg.kind == launch.Other:
		found = health{Status: report.Degraded, Detail: "no client has it, and npm has no package of such a name"}
	default:
		found = health{Status: report.Unreachable, Detail: "no client has it, and it has no package to look up"}
	}
	result.Status, result.CheckedBy, result.Detail = found.Status, found.CheckedBy, masked(found.Detail)
	if found.CheckedBy != "" {
		result.LatencyMS = new(found.Latency.Milliseconds())
	}
	result.LatestVersion, result.handshakeFailed = masked(latest.version), shaken.Status.Down()
	switch {
	case shaken.listed:
		result.Drift = compareTools(live, entry.KnownTools, shaken.tools)
	case pkg.hasReadmeTools():
		result.Drift = readmeDrift(ctx, r.services.GitHub, entry.KnownTools, latest)
	case result.handshakeFailed && entry.HealthURL != "":
		result.Drift = uncompared(live, "the handshake failed: "+shaken.Detail)
	}
	return result
}

func (r *Checkup) noteSetups(pkg source, matches []setup) {
	var versions []string
	for _, s := range matches {
		r.configured = append(r.configured, s.label)
		if s.source.version != "" && s.source.key() == pkg.key() {
			versions = append(versions, s.source.version)
		}
	}
	slices.Sort(r.configured)
	r.ConfiguredVersion = masked(cmp.Or(strings.Join(lists.SortedSet(versions), ", "), pkg.version))
}

// masked makes a text of the registry or of a service fit for the report.
func masked(text string) report.Optional { return report.Optional(secret.Mask(text)) }
