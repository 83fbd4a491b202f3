package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/smoke"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type smokeOptions struct {
	probeFlags
	request smoke.Request
	db      string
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
			options.request.Targets = args
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				options.request.Targets, options.request.Command = args[:dash], args[dash:]
			}
			return a.smoke(cmd.Context(), options)
		},
	}
	options.bind(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&options.request.Jailed, "sandbox", false, "run in a jail: bubblewrap, Docker or Podman")
	flags.BoolVar(&options.request.Unsafe, "unsafe", false, "run on this machine, with all of your rights")
	flags.BoolVar(&options.request.Network, "network", false, "give the jail a network")
	flags.StringArrayVar(&options.request.Env, "env", nil, "pass on the variable `NAME`, or set NAME=VALUE (repeatable)")
	flags.StringArrayVar(&options.request.Read, "read", nil, "let the jail read `PATH` (repeatable)")
	flags.BoolVar(&options.request.All, "all", false, "try every entry of the catalog")
	flags.BoolVar(&options.request.Placeholders, "placeholders", false, "make up the keys and arguments that catalog entries need")
	bindDB(cmd, &options.db)
	bindTimeLimit(cmd, &options.request.InstallTimeout, "install-timeout", "give each install this `TIME` (default 5m)")
	cmd.MarkFlagsMutuallyExclusive("sandbox", "unsafe")
	return cmd
}

func (a *app) smoke(ctx context.Context, options smokeOptions) (err error) {
	request := options.request
	request.Timeout, request.Version, request.NoSpawn, request.Progress = options.timeout, a.Version, options.noSpawn, a.probeProgress
	if request.Judge, err = options.judging.open(a.Machine); err != nil {
		return err
	}
	if request.Catalog, err = a.openCatalog(options.db); err != nil {
		return err
	}
	var document *report.Probe
	var outcomes []smoke.Outcome
	if err := a.untilInterrupted(ctx, func(ctx context.Context) (err error) {
		document, outcomes, err = request.Run(ctx)
		return err
	}); err != nil {
		return err
	}
	if err := a.showProbe(options.probeFlags, document); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(outcomes, func(o smoke.Outcome) bool { return !o.Unfinished && (o.Failure != nil || o.Skipped != "") }):
		return exitWith(exitFailed)
	case slices.ContainsFunc(outcomes, func(o smoke.Outcome) bool { return o.Unfinished }):
		return exitWith(exitUnfinished)
	}
	return options.threshold.check(document.Findings, rule.High)
}
