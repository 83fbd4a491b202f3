package configured

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
	"github.com/mcpvet/mcpvet/internal/start/probe"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// A standIn does for a probe what "mcpvet run" does for a client, but for the lock, the filter and the log.
type standIn struct {
	machine host.Machine
	// asGuarded is the Options'.
	asGuarded bool
	// refusals remembers a store that has failed, as a locked one may take seconds to.
	refusals map[string]error
	copies   map[*inventory.Server]installed.Start
	cells    map[*inventory.Server]*sandbox.Cell
}

// release lets go of the installed copies, once the servers have ended.
func (in *standIn) release() {
	for _, held := range in.copies {
		held.Release()
	}
	for _, cell := range in.cells {
		cell.Release()
	}
}

// pass gives the launch that "mcpvet run" would make of an entry's, or why it would make none.
func (in *standIn) pass(ctx context.Context, entry *inventory.Server, l resolve.Launch) (resolve.Launch, *probe.Failure) {
	keys := entry.SecretKeys()
	switch {
	case l.MissingGuard != "" && !in.asGuarded:
		return l, &probe.Failure{Class: probe.NotFound, Detail: probe.Result{}.Line("no such program: " + l.MissingGuard), Unreached: true}
	case len(l.Unknown) > 0 || l.MissingFolder != "":
		return l, nil
	case l.Guard != nil && l.Guard.URL != "":
		return in.reach(ctx, entry, l)
	case l.Guard == nil && entry.Launch.Has(launch.Guard):
		return unfiltered(l), nil
	case l.Guard == nil && len(keys) == 0 && (!in.asGuarded || entry.Transport != client.Stdio):
		return l, nil
	case l.Guard == nil && (!in.asGuarded || entry.Transport != client.Stdio):
		return l, &probe.Failure{Class: probe.NeedsEnv, Detail: "nothing fills in its stored secret " + keys[0], Unreached: true}
	}
	m := in.machine
	if !in.asGuarded {
		m = StateOf(m, entry)
	}
	l, filled, err := in.filled(ctx, m, entry, l)
	if err != nil {
		return l, failureOfRun(probe.NeedsEnv, entry, err)
	}
	filled.Jailed = l.Jail.On
	started, err := filled.Command(ctx, m)
	if err != nil {
		return l, failureOfRun(probe.Crash, entry, installed.Advise(err, entry.Label()))
	}
	in.copies[entry] = started
	var failure *probe.Failure
	if len(l.Jail.Words()) > 0 {
		failure = in.hold(ctx, m, entry, l, started)
	}
	return l.Instead(m, started.Words, started.Env, started.Dir), failure
}

func (in *standIn) fill(ctx context.Context, m host.Machine, keys []string, l resolve.Launch) (keychain.Launch, error) {
	key := fmt.Sprint(m.StateDir(), keys)
	if err := in.refusals[key]; err != nil {
		return keychain.Launch{}, err
	}
	filled, err := keychain.ResolveIn(ctx, m, l.GrantedJail(), append([]string{l.Command}, l.Args...), l.Env, l.Dir)
	if len(keys) > 0 && !errors.Is(err, keychain.ErrNotGranted) {
		in.refusals[key] = err
	}
	return filled, err
}

// failureOfRun parts an error from the advice at its end.
func failureOfRun(class probe.Class, entry *inventory.Server, err error) *probe.Failure {
	text := strings.ReplaceAll(err.Error(), "secret grant NAME", launch.Join([]string{"secret", "grant", entry.Label()}))
	cause, remedy, found := strings.Cut(text, "; ")
	if at := strings.LastIndexByte(text, '\n'); at >= 0 || !found {
		cause, remedy = text[:cmp.Or(at+1, len(text))], text[cmp.Or(at+1, len(text)):]
	}
	line := probe.Result{}.Line
	return &probe.Failure{Class: class, Detail: line(strings.ReplaceAll(strings.TrimSpace(cause), "\n", "; ")), Remedy: line(remedy), Unreached: true}
}

// unfiltered starts a "mcpvet run" that we cannot stand in for, without its lock and its filter.
func unfiltered(l resolve.Launch) resolve.Launch {
	words := append([]string{l.Path}, l.Args...)
	guard, flags, found := launch.Parse(l.Path, l.Args).Guard()
	if found && slices.Equal(words[guard.Arg+1:], slices.Concat(guard.Words, guard.Inner)) {
		flags.Locked, flags.Tools = false, nil
		l.Args = slices.Concat(words[:guard.Arg+1], flags.Words(guard.Words[0]), guard.Inner)[1:]
	}
	return l
}

// Detour names the file for which "mcpvet run" would start an entry in an empty folder and not in this project, or gives "".
func Detour(ctx context.Context, m host.Machine, entry *inventory.Server, g grants.Grant) string {
	l := resolve.Entry(m, entry.Merged(), m.Project)
	if l.Guard == nil || l.Command == "" || entry.Client.Start.FromDesktop {
		return ""
	}
	return secret.Mask(m.Display(keychain.Detour(ctx, StateOf(m, entry), g, lineOf(l))))
}

// StateOf is the machine with the state folder that an entry's "mcpvet run" is told to use.
func StateOf(m host.Machine, entry *inventory.Server) host.Machine {
	if guard := entry.Guard(); guard != nil {
		if state, _ := entry.Expand(m, client.Argument, guard.State); filepath.IsAbs(state) {
			m.State = state
		}
	}
	return m
}

// SecretsOf fetches the stored secrets that "mcpvet run" would give an entry.
func SecretsOf(ctx context.Context, m host.Machine, entry *inventory.Server) (map[secret.Stored]secret.Value, error) {
	l := resolve.Entry(m, entry, cmp.Or(entry.Project, m.Home))
	words := append([]string{l.Command}, l.Args...)
	if guard, flags, found := launch.Parse(l.Command, l.Args).Guard(); found {
		words = slices.Concat(guard.Inner, flags.Target())
	} else if entry.IsBridged() {
		words = l.Guard.Target()
	}
	filled, err := keychain.ResolveIn(ctx, StateOf(m, entry), l.GrantedJail(), words, l.Env, l.Dir)
	if err != nil {
		failure := failureOfRun(probe.NeedsEnv, entry, err)
		return nil, errors.New(strings.TrimSuffix(failure.Detail+"; "+failure.Remedy, "; "))
	}
	return filled.Fetched, nil
}
