package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

type smokeOptions struct {
	probeFlags
	run                        smoke.Options
	sandbox, all, placeholders bool
	env                        []string
	db                         string
}

func (a *app) smokeCommand() *cobra.Command {
	var options smokeOptions
	cmd := &cobra.Command{
		Use:   "smoke TARGET… | -- COMMAND",
		Short: "try a server in a jail before you trust it",
		Long: `Smoke installs a server without running its scripts, starts it in a jail with an
empty home, none of your variables and no network, and lists its tools. A TARGET
is a catalog name, npm:PKG[@VERSION], pypi:PKG[@VERSION], oci:IMAGE or a URL.
Without --sandbox or --unsafe it runs nothing. It exits 1 if a target fails.`,
		Example: `  mcpvet smoke --sandbox playwright npm:@upstash/context7-mcp
  mcpvet smoke --sandbox --env FIGMA_API_KEY npm:figma-developer-mcp -- --stdio
  mcpvet smoke --sandbox -- node build/index.js`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				return a.smoke(cmd.Context(), options, args[:dash], args[dash:])
			}
			return a.smoke(cmd.Context(), options, args, nil)
		},
	}
	options.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&options.sandbox, "sandbox", false, "run in a jail: bubblewrap, Docker or Podman")
	flags.BoolVar(&options.run.Unsafe, "unsafe", false, "run on this machine, with all of your rights")
	flags.BoolVar(&options.run.Network, "network", false, "give the jail a network")
	flags.StringArrayVar(&options.env, "env", nil, "pass on the variable `NAME`, or set NAME=VALUE (repeatable)")
	flags.StringArrayVar(&options.run.Read, "read", nil, "let the jail read `PATH` (repeatable)")
	flags.BoolVar(&options.all, "all", false, "try every entry of the catalog")
	flags.BoolVar(&options.placeholders, "placeholders", false, "make up the keys and arguments that catalog entries need")
	bindDB(cmd, &options.db)
	bindTimeLimit(cmd, &options.run.InstallTimeout, "install-timeout", "give each install this `TIME` (default 5m)")
	cmd.MarkFlagsMutuallyExclusive("sandbox", "unsafe")
	return cmd
}

func (a *app) smoke(ctx context.Context, options smokeOptions, targets, command []string) error {
	subjects, err := a.smokeSubjects(options, targets, command)
	if err != nil {
		return err
	}
	var outcomes []smoke.Outcome
	switch {
	case !options.noSpawn:
		outcomes, err = a.runSmoke(ctx, options, subjects)
	case len(subjects) > 0:
		outcomes, err = smoke.Stored(a.Machine, subjects)
	default:
		outcomes, err = smoke.AllStored(a.Machine)
	}
	if err != nil {
		return err
	}
	document, findings := a.smokeReport(outcomes)
	if err := a.showProbe(options.json, document, findings); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(outcomes, func(o smoke.Outcome) bool { return !o.Unfinished && (o.Failure != nil || o.Skipped != "") }):
		return exitWith(exitFailed)
	case slices.ContainsFunc(outcomes, func(o smoke.Outcome) bool { return o.Unfinished }):
		return exitWith(exitUnfinished)
	}
	return options.threshold.judge(document.Findings, rule.High)
}

func (a *app) runSmoke(ctx context.Context, options smokeOptions, subjects []smoke.Subject) (outcomes []smoke.Outcome, err error) {
	if !options.sandbox && !options.run.Unsafe {
		return nil, usagef("smoke runs code that you do not trust yet: pass --sandbox to jail it, or --unsafe to run it with all of your rights")
	}
	options.run.Options = probe.Options{Timeout: options.timeout, Version: a.Version}
	for _, pair := range options.env {
		if !strings.Contains(pair, "=") {
			value, set := a.Machine.LookupEnv(pair)
			if !set {
				return nil, usagef("--env %s: that variable is not set", pair)
			}
			pair += "=" + value
		}
		options.run.Env = append(options.run.Env, pair)
	}
	for _, path := range options.run.Read {
		if _, err := os.Stat(a.Machine.Abs(path)); err != nil {
			return nil, usagef("--read %s: there is no such file or folder", path)
		}
	}
	err = a.probeUntilInterrupted(ctx, func(ctx context.Context) (err error) {
		done := 0
		a.probeProgress(done, len(subjects))
		outcomes, err = smoke.Run(ctx, a.Machine, subjects, options.run, func(int) { done++; a.probeProgress(done, len(subjects)) })
		return a.unlessOnlyUnstored(len(outcomes), err)
	})
	return outcomes, err
}

func (a *app) smokeSubjects(options smokeOptions, targets, command []string) ([]smoke.Subject, error) {
	switch {
	case options.all && len(targets)+len(command) > 0:
		return nil, usagef("--all takes no target and no command")
	case !options.all && len(targets)+len(command) == 0 && options.noSpawn:
		return nil, nil
	case !options.all && len(targets)+len(command) == 0:
		return nil, usagef("name a target, give a command after --, or pass --all")
	case len(targets) > 1 && len(command) > 0:
		return nil, usagef("the arguments after -- go with one target only")
	case len(targets) == 0 && len(command) > 0:
		subject, err := smoke.ForCommand(a.Machine, command)
		if err != nil {
			return nil, usagef("%v", err)
		}
		return []smoke.Subject{subject}, nil
	}
	db, err := a.openCatalog(options.db)
	if err != nil {
		return nil, err
	}
	if options.all {
		for _, entry := range db.Entries() {
			targets = append(targets, entry.Name)
		}
	}
	var subjects []smoke.Subject
	for _, text := range slices.Compact(slices.Sorted(slices.Values(targets))) {
		subject, err := a.smokeSubject(db, text, options.placeholders)
		if err != nil {
			return nil, usagef("%v", err)
		}
		if len(command) > 0 {
			subject = subject.WithArgs(command)
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

func (a *app) smokeSubject(db *catalog.Catalog, text string, placeholders bool) (smoke.Subject, error) {
	t, err := target.Parse(text)
	if err != nil {
		return smoke.Subject{}, err
	}
	if t.Kind == target.Catalog {
		entry, err := db.Get(t.Name)
		return smoke.ForEntry(a.Machine, entry, placeholders), err
	}
	subject := smoke.ForTarget(t)
	if entry, found := db.ForPackage(string(t.Kind), t.Name); found && entry.Tools != nil {
		subject.CatalogTools = *entry.Tools
	}
	return subject, nil
}

func (a *app) smokeReport(outcomes []smoke.Outcome) (*report.Probe, []rule.Finding) {
	document := a.newProbeReport()
	var probed []rule.Probed
	var findings []rule.Finding
	for _, o := range outcomes {
		row := configured.Row(o.Subject.Name, o.Skipped, o.Result, o.StoredAt)
		row.Sandbox, row.Version = report.Optional(o.Sandbox), report.Optional(o.Version)
		row.InstalledBytes, row.CatalogTools = report.Known(o.InstalledBytes), report.Known(o.Subject.CatalogTools)
		document.Servers = append(document.Servers, row)
		probed = append(probed, rule.Probed{Name: o.Subject.Name, Listing: o.Listing, Line: o.Line})
		if o.Malware != nil {
			findings = append(findings, rule.RefusedMalware(o.Subject.Name, o.Malware.URL))
		}
	}
	return document, append(findings, rule.Tools(probed)...)
}
