package smoke

import (
	"context"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/oauth"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// reach asks a hosted server as its bridge would, with only the variables of --env.
func (r runner) reach(ctx context.Context, subject Subject) probe.Result {
	spec := probe.Spec{URL: subject.Target.Name, Transport: subject.bridge.Transport}
	if subject.bridge.URL != "" {
		hosted, failure := r.fill(ctx, subject.bridge)
		if failure != nil {
			return probe.Result{Failure: failure}
		}
		spec.URL, spec.Headers, spec.Given = hosted.URL, hosted.Headers, hosted.Given
	}
	spec.Login = oauth.Open(r.machine, spec.URL, subject.Target.Name, r.options.Version)
	return probe.Run(ctx, spec, r.options.Options)
}

func (r runner) fill(ctx context.Context, flags launch.GuardFlags) (keychain.Hosted, *probe.Failure) {
	fail := func(detail string) (keychain.Hosted, *probe.Failure) {
		return keychain.Hosted{}, &probe.Failure{Class: probe.NeedsEnv, Detail: probe.Result{}.Line(detail)}
	}
	m := r.machine
	m.Environ = r.options.Env
	for _, text := range slices.Concat(flags.Target(), m.Environ) {
		if len(secret.StoredIn(text)) > 0 {
			return fail("a trial gets no stored secret; mcpvet doctor tries your own entries with theirs")
		}
		for _, variable := range secret.PassedIn(text) {
			if m.Getenv(variable) == "" {
				return fail("it gets none of your variables; pass --env " + variable)
			}
		}
	}
	hosted, err := keychain.ResolveHosted(ctx, m, flags, m.Environ, "")
	if err != nil {
		return fail(err.Error())
	}
	return hosted, nil
}
