package configured

import (
	"context"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// ofHTTP are the quirks that "mcpvet run --url" keeps from a client.
const ofHTTP = client.BatchBody | client.NotificationRefused | client.NotificationUntyped | client.UnlabelledStream

// reach gives the address and the headers with which "mcpvet run --url" would reach an entry's server.
func (in *standIn) reach(ctx context.Context, entry *inventory.Server, l resolve.Launch) (resolve.Launch, *probe.Failure) {
	m := in.machine
	if !in.asGuarded {
		m = StateOf(m, entry)
	}
	hosted, err := keychain.ResolveHosted(ctx, m, l.Guard.GuardFlags, l.Env, l.Dir)
	if err != nil {
		return l, failureOfRun(probe.NeedsEnv, entry, err)
	}
	l.Add(hosted.Given)
	// Copies that send the same share one probe, whatever else their clients pass on.
	return resolve.Launch{URL: hosted.URL, Headers: hosted.Headers, Given: l.Given, Guard: l.Guard}, nil
}
