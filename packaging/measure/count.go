package main

import (
	"cmp"
	"context"
	_ "embed" // for the stand-ins
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

const (
	startTimeout = 90 * time.Second
	// maxRounds bounds how often a server may ask for further variables.
	maxRounds = 3
)

//go:embed standins.txt
var standIns string

var variableName = regexp.MustCompile(`\b[A-Z][A-Z0-9]*(_[A-Z0-9]+)+\b`)

// count lists the tools as the entry runs, and again in its narrow mode. A count of someone else's stays if there is no list.
func (b bench) count(ctx context.Context, e *catalog.Entry, script, dir, scratch string) error {
	list := func(e catalog.Entry, mode catalog.Mode) (probe.Result, error) {
		job := b.node
		job.Args, job.Env = b.trial(e, mode)
		job.Args, job.Files = append([]string{script}, job.Args...), append(slices.Clip(job.Files), dir)
		if smoke.RunsByItself(script) {
			job.Program, job.Args = script, job.Args[1:]
		}
		command, cleanUp, err := b.jail.Confine(job, scratch)
		if err != nil {
			return probe.Result{}, err
		}
		defer cleanUp()
		result := probe.Run(ctx, probe.Spec{Program: command}, probe.Options{Timeout: startTimeout, Version: "measure"})
		if label := strings.TrimSpace(e.Name + " " + e.Version + " " + mode.Name); result.Failure != nil {
			fmt.Fprintf(b.log, "%s: %v\n", label, result.Failure)
		} else {
			fmt.Fprintf(b.log, "%s: %d tools, %d tokens\n", label, len(result.Tools), result.Tokens)
		}
		return result, nil
	}
	tried := *e
	result, err := list(tried, catalog.Mode{})
	for round := 0; err == nil && round < maxRounds; round++ {
		asked := askedFor(result.Failure, tried.RequiredEnv)
		if len(asked) == 0 {
			break
		}
		tried.RequiredEnv = slices.Concat(tried.RequiredEnv, asked)
		result, err = list(tried, catalog.Mode{})
	}
	if err != nil {
		return err
	}
	if result.Failure != nil {
		e.Unlisted = whyNoList(result.Failure.Class)
		// No setting mends that. A native module that is missing has another class.
		if result.Failure.Class == probe.NotFound && strings.Contains(result.Failure.Detail, "Cannot find module") {
			e.Withdrawn = cmp.Or(e.Withdrawn, "its release fails to start, for want of a module")
		}
		return nil
	}
	e.RequiredEnv, e.Unlisted, e.ToolsSource = tried.RequiredEnv, "", ""
	e.Tools, e.Tokens = new(len(result.Tools)), new(result.Tokens)
	var names []string
	for _, tool := range result.Tools {
		names = append(names, result.Line(tool.Name))
	}
	slices.Sort(names)
	e.ToolNames = strings.Join(names, " ")
	e.MeasuredVersion, e.MeasuredOn = e.Version, b.machine.Now().UTC().Format(time.DateOnly)
	if e.Narrow.Name == "" {
		return nil
	}
	narrow, err := list(*e, e.Narrow)
	if err == nil && narrow.Failure != nil {
		return fmt.Errorf("it does not start in its %s mode", e.Narrow.Name)
	}
	e.Narrow.Tools, e.Narrow.Tokens = new(len(narrow.Tools)), new(narrow.Tokens)
	return err
}

// trial gives the arguments and variables of one start, with made-up values for those that a user would supply.
func (b bench) trial(e catalog.Entry, mode catalog.Mode) (args, env []string) {
	subject := smoke.ForEntry(b.machine, e, true)
	args, env = subject.Args, subject.MadeUp
	for line := range strings.Lines(standIns) {
		name, setting, _ := strings.Cut(strings.TrimSpace(line), " ")
		key, value, _ := strings.Cut(setting, "=")
		switch at := slices.Index(e.RequiredArgs, key); {
		case name != e.Name:
		case strings.HasPrefix(key, "-"):
			args = append(args, setting)
		case at >= 0:
			args[at] = value
		default:
			env = append(env, setting)
		}
	}
	return slices.Concat(args, mode.Args), slices.Concat(env, mode.Env)
}

// askedFor gives the variables that a server named as missing, and has not been given.
func askedFor(failure *probe.Failure, given []string) []string {
	if failure == nil || failure.Class != probe.NeedsEnv {
		return nil
	}
	named := slices.Compact(slices.Sorted(slices.Values(variableName.FindAllString(failure.Detail, -1))))
	return slices.DeleteFunc(named, func(name string) bool { return slices.Contains(given, name) })
}

func whyNoList(class probe.Class) string {
	switch class {
	case probe.NeedsEnv, probe.NeedsAuth:
		return "it wants real credentials or settings"
	case probe.NeedsArgs:
		return "it wants real arguments"
	case probe.NeedsNet:
		return "it wants a network"
	case probe.NotFound:
		return "it wants a program or file that its package does not bring"
	case probe.NoTools:
		return "it offers no tools with made-up settings"
	case probe.Timeout:
		return "it does not answer without a network or real settings"
	}
	return "it does not start with made-up settings, no network and no install scripts"
}
