package configured

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/process"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// helperLimit is how long the clients wait for a helper.
const helperLimit = 10 * time.Second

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
	return headers, nil
}

// newHelpedStart is newStart, after the helper has had its turn.
func newHelpedStart(ctx context.Context, entry *inventory.Server, l resolve.Launch, failure *probe.Failure) *start {
	if l.Helper == "" || failure != nil {
		return newStart(entry, l, failure)
	}
	unhelped := addHelpersHeaders(ctx, entry, &l)
	if entry.Client.Start.Helper.Required {
		failure = unhelped
	}
	s := newStart(entry, l, failure)
	s.unhelped = unhelped
	return s
}

// cause blames a helper that failed for the credentials that the server then missed.
func (s *start) cause(f *probe.Failure) *probe.Failure {
	if f == nil || f.Class != probe.NeedsAuth {
		return f
	}
	return cmp.Or(s.unhelped, f)
}
