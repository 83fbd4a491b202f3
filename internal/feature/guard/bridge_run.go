package guard

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"os"
	"slices"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// runBridge is Run for a hosted server, which never ends first.
func runBridge(ctx context.Context, o Options, w *witness) error {
	parent := os.Getppid()
	// The relay outlives a signal, so that the last answers pass and the session is ended.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	b, err := startBridge(ctx, life, o, w)
	if err != nil {
		refuse(ctx, o, w, err)
		return err
	}
	defer settle()()
	r := b.serve(life, wire.NewLines(o.Stdin, o.Stdout))
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	hungUp := make(chan struct{})
	go watchClient(ctx, parent, o.Stdin, leave, hungUp)
	select {
	case <-r.clientDone:
	case <-hungUp:
	case <-r.deaf:
	case <-ctx.Done():
	}
	finishing, cancel := context.WithTimeout(ctx, finishGrace)
	defer cancel()
	select {
	case <-r.clientDone:
	case <-r.deaf:
	case <-finishing.Done():
	}
	b.close(finishing)
	time.AfterFunc(watchInterval, end)
	r.finish(life)
	w.log(runlog.Record{Event: runlog.Exit, Code: new(0), Stopped: true})
	return nil
}

// startBridge asks the judge first, so that no secret is read for a server that is refused. It contacts nobody.
func startBridge(ctx, life context.Context, o Options, w *witness) (*bridge, error) {
	entry := proposeHosted(w.server, o.GuardFlags, o.Machine)
	layers, err := admit(o.Machine, entry)
	if err != nil {
		return nil, err
	}
	filled, err := keychain.ResolveHosted(ctx, o.Machine, o.GuardFlags, o.Machine.ChildEnviron(), o.Machine.WorkDir)
	if err != nil {
		return nil, err
	}
	running := lock.Running{Name: w.server, Launch: entry.Identity().Line, Words: []string{filled.URL}, Given: filled.Given, Policy: layers}
	w.masker = filled.Given.Masker().WithStored(filled.Values...)
	for name, value := range filled.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, host.Mistakef("the header %q holds characters that HTTP does not allow", w.name(name))
		}
	}
	g, err := newGate(o, running, w)
	if err != nil {
		return nil, err
	}
	// Only the variables that a grant lets through may choose a proxy or an authority.
	granted := o.Machine
	granted.Environ = filled.Environ
	name := cmp.Or(o.Name, o.URL)
	handle := oauth.Open(o.Machine, filled.URL, name, o.Version)
	endpoint := wire.Endpoint{
		URL: filled.URL, Headers: filled.Headers, UserAgent: "mcpvet/" + o.Version,
		Proxy: upstream.Proxy(granted), Roots: upstream.Roots(granted), Login: handle,
	}
	b, err := newBridge(life, endpoint, o.Transport, g, w)
	if err != nil {
		return nil, host.Mistakef("%v", err)
	}
	b.login.Handle, b.login.name = handle, name
	b.login.keyed = len(filled.Given.Secrets) > 0 || slices.ContainsFunc(slices.Collect(maps.Keys(filled.Headers)), secret.SensitiveName)
	w.log(runlog.Record{Event: runlog.Start, Detail: w.masker.Mask(running.Launch)})
	for _, note := range filled.Notes {
		w.tell(runlog.Record{Event: runlog.Note, Detail: note})
	}
	if b.plain.IsExposed() && len(filled.Given.Secrets) > 0 {
		w.tell(runlog.Record{Event: runlog.Note, Detail: "its entry sends a secret over plain HTTP, where others can read it; use https"})
	}
	return b, nil
}

// proposeHosted is the entry that the flags stand for. The judge sees the host also where a variable supplies it.
func proposeHosted(name string, flags launch.GuardFlags, m host.Machine) *inventory.Server {
	p := client.Portable{Transport: client.HTTP, URL: secret.FillPassed(flags.URL, m.Getenv)}
	for _, header := range flags.Headers {
		name, value := launch.SplitHeader(header)
		p.Headers = append(p.Headers, client.Setting{Name: name, Text: value})
	}
	return inventory.Proposed(name, p)
}

// hostOf names a hosted server that has no name.
func hostOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return parsed.Host
}
