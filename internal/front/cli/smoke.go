package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) smokeCommand() *cobra.Command {
	var request smoke.Request
	cmd := &cobra.Command{
		Use:   "smoke TARGET… | -- COMMAND",
		Short: "try a server in a jail before you trust it",
		Long: `Smoke installs a server without running its scripts, starts it in a jail with an
empty home, none of your variables and no network, and lists its tools. A TARGET
is a catalog name, npm:PKG[@VERSION], pypi:PKG[@VERSION], oci:IMAGE or a URL.
Without --sandbox or --unsafe it runs nothing. It exits 1 if a target fails.
With --verbose it shows each tool's description.`,
		Example: `  mcpvet smoke --sandbox playwright npm:@upstash/context7-mcp
  mcpvet smoke --sandbox --env FIGMA_API_KEY npm:figma-developer-mcp -- --stdio
  mcpvet smoke --sandbox -- node build/index.js
  mcpvet smoke --sandbox --verbose --lock approved.lock npm:@playwright/mcp`,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Targets, request.Command = cutAtDash(cmd, args)
			return a.smoke(cmd.Context(), request)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&request.Jailed, "sandbox", false, "run in a jail: bubblewrap, Docker or Podman")
	flags.BoolVar(&request.Unsafe, "unsafe", false, "run on this machine, with all of your rights")
	flags.BoolVar(&request.Network, "network", false, "give the jail a network")
	flags.StringArrayVar(&request.Env, "env", nil, "pass on the variable `NAME`, or set NAME=VALUE (repeatable)")
	flags.StringArrayVar(&request.Read, "read", nil, "let the jail read `PATH` (repeatable)")
	flags.BoolVar(&request.All, "all", false, "try every entry of the catalog")
	flags.BoolVar(&request.Placeholders, "placeholders", false, "make up the keys and arguments that catalog entries need")
	flags.StringVar(&request.Lock, "lock", "", "approve the tools in the lock `FILE`, for a policy to name")
	bindTimeLimit(cmd, &request.InstallTimeout, "install-timeout", "give each install this `TIME` (default 5m)")
	cmd.MarkFlagsMutuallyExclusive("sandbox", "unsafe")
	return with(cmd, a.bindProbing, a.bindDB)
}

func (a *app) smoke(ctx context.Context, request smoke.Request) (err error) {
	request.Timeout, request.Version, request.NoSpawn, request.Progress = a.timeout, a.Version, a.noSpawn, a.probeProgress
	request.Describe = a.verbose
	request.Judge, err = a.openJudgeOfOwn()
	if err != nil {
		return err
	}
	request.Catalog, err = catalog.Open(a.Machine, a.db)
	if err != nil {
		return err
	}
	var outcomes []smoke.Outcome
	document, err := a.probe(ctx, func(ctx context.Context) (document *report.Probe, err error) {
		document, outcomes, err = request.Run(ctx)
		return document, err
	})
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(outcomes, func(o smoke.Outcome) bool { return !o.Unfinished && (o.Failure != nil || o.Skipped != "") }),
		slices.ContainsFunc(document.Servers, func(s report.ProbedServer) bool { return s.Unapproved }):
		return exitWith(exitFailed)
	case slices.ContainsFunc(outcomes, func(o smoke.Outcome) bool { return o.Unfinished }):
		return exitWith(exitUnfinished)
	}
	return a.threshold.check(document.Findings, rule.High)
}
