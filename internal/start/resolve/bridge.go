package resolve

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// isBridged reports whether the entry is seen as the hosted server that its "mcpvet run" reaches.
func (r *resolver) isBridged() bool {
	return r.entry.Transport != client.Stdio && r.entry.Guard() != nil
}

// bridge fills in what the client gives to "mcpvet run --url", and the URL and the headers that this makes of it.
func (r *resolver) bridge() {
	plain := r.entry
	r.entry = plain.AsWritten()
	r.readOwnVariables()
	r.Dir, r.Env = r.start, r.environment()
	r.entry = plain
	r.locateGuard()
	r.Guard.URL, r.Guard.Headers = r.expand(client.Argument, r.Guard.URL), slices.Clone(r.Guard.Headers)
	passed := r.machine
	passed.Environ = r.Env
	r.URL, r.Headers = secret.FillPassed(r.Guard.URL, passed.Getenv), map[string]string{}
	isUnset := func(variable string) bool { return passed.Getenv(variable) == "" }
	for i, header := range r.Guard.Headers {
		r.Guard.Headers[i] = r.expand(client.Argument, header)
		name, text := launch.SplitHeader(r.Guard.Headers[i])
		if !slices.ContainsFunc(secret.PassedIn(text), isUnset) {
			r.Headers[name] = secret.FillPassed(text, passed.Getenv)
		}
	}
}

func (r *resolver) lackedBridge() []client.Problem {
	problem := r.lackedGuard()
	if problem == nil {
		return nil
	}
	problem.Evidence = client.Confirmed
	return []client.Problem{*problem}
}
