package configured

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"golang.org/x/sync/errgroup"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

const (
	// helperLimit is how long the clients wait for a helper.
	helperLimit   = 10 * time.Second
	helpersAtOnce = 16
)

// prepared is an entry with its launch, which lacks only its helper's headers. The failures are as in a start.
type prepared struct {
	entry             *inventory.Server
	launch            resolve.Launch
	failure, unhelped *probe.Failure
}

// runHelpers runs them side by side, or each that hangs would add its whole limit.
func runHelpers(ctx context.Context, all map[int]*prepared) {
	var running errgroup.Group
	running.SetLimit(helpersAtOnce)
	for _, p := range all {
		if p.launch.Helper == "" || p.failure != nil {
			continue
		}
		running.Go(func() error {
			p.unhelped = addHelpersHeaders(ctx, p.entry, &p.launch)
			if p.entry.Client.Start.Helper.Required {
				p.failure = p.unhelped
			}
			return nil
		})
	}
	_ = running.Wait() // a failure stays with its entry
}

// addHelpersHeaders runs the entry's helper as its client would, or says why that gave nothing.
func addHelpersHeaders(ctx context.Context, entry *inventory.Server, l *resolve.Launch) *probe.Failure {
	made, err := runHelper(ctx, *l)
	if err != nil {
		return &probe.Failure{
			Class: probe.NeedsAuth, Detail: probe.Spec{Given: l.Given}.LogLine("its headers helper " + err.Error()), Unreached: true,
			Remedy: `make the helper exit with 0 and print one JSON object of strings, such as {"Authorization": "Bearer …"}`,
		}
	}
	for name, value := range made {
		// A server may repeat a token without its "Bearer".
		l.AddVariable(name, value)
		l.AddVariable(name, value[strings.LastIndexByte(value, ' ')+1:])
		for written, text := range l.Headers {
			if !strings.EqualFold(written, name) {
				continue
			}
			delete(l.Headers, written)
			if written != name && entry.Client.Start.Helper.JoinsOtherCase {
				value = text + ", " + value
			}
		}
		l.Headers[name] = value
	}
	return nil
}

// runHelper never quotes the helper's output, which may be a secret in any form.
func runHelper(ctx context.Context, l resolve.Launch) (headers map[string]string, err error) {
	ctx, cancel := context.WithTimeout(ctx, helperLimit)
	defer cancel()
	command := process.Shell(l.Helper)
	if l.Path != "" {
		command = process.Command{Path: l.Path}
	}
	command.Env, command.Dir = l.Env, l.Dir
	stdout, _, err := process.Run(ctx, command)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, errors.New("took over " + helperLimit.String())
	case err != nil:
		return nil, errors.New("failed: " + err.Error())
	case json.Unmarshal([]byte(stdout), &headers) != nil || headers == nil:
		return nil, errors.New("printed no JSON object of strings")
	}
	for name := range headers {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New("printed a key that is no header's name")
		}
	}
	return headers, nil
}

// cause blames a helper that failed for the credentials that the server then missed.
func (s *start) cause(f *probe.Failure) *probe.Failure {
	if f == nil || f.Class != probe.NeedsAuth {
		return f
	}
	return cmp.Or(s.unhelped, f)
}
