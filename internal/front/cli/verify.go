package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

func (a *app) verifyCommand() *cobra.Command {
	var options verify.Options
	cmd := &cobra.Command{
		Use:   "verify [TARGET…]",
		Short: "check packages: hashes, source, install hooks and advisories",
		Long: `Verify checks a package before it runs, and executes nothing from it. A TARGET
is a catalog name, npm:PKG[@VERSION], pypi:PKG[@VERSION] or oci:IMAGE. With
none, it checks everything that your clients launch. It exits 1 on a FAIL or a
high or critical CVE, and else 3 if something could not be looked up.`,
		Example: `  mcpvet verify                         everything that your clients launch
  mcpvet verify npm:some-server@1.2.3   one package
  mcpvet verify --update playwright     move its pin, and store its hash`,
		ValidArgsFunction: completeFrom(a.catalogNames),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.verify(cmd.Context(), options, args) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&options.All, "all", false, "check the whole catalog")
	flags.BoolVar(&options.Offline, "offline", false, "ask no outside service; use stored hashes and advisories")
	flags.BoolVar(&options.NoAudit, "no-audit", false, "do not ask OSV for advisories")
	flags.BoolVar(&options.Update, "update", false, "store hashes, and move catalog names to their latest version")
	a.threshold.bind(cmd)
	flags.Lookup("strict").Usage = strictMeans + "HOOK, WARN, SKIP and medium CVEs"
	flags.Lookup("fail-on").Usage = "exit 1 on a CVE from this `SEVERITY` up, or none (default high)"
	return with(cmd, a.bindSelection, a.bindDB, a.bindPolicy, a.bindServiceTimeout, a.bindJSON, acceptNoSpawn)
}

func (a *app) verify(ctx context.Context, options verify.Options, targets []string) error {
	j, err := a.openJudgeOfOwn()
	if err != nil {
		return err
	}
	a.warn("%s", j.Unread)
	options.Version, options.Targets, options.Progress = a.Version, targets, a.counter("verifying")
	options.Selection, options.DB, options.Timeout = a.selection, a.db, a.timeout
	options.FailOn, options.Strict = "none", a.threshold.strict
	if a.threshold.failOn != never {
		options.FailOn = cmp.Or(a.threshold.failOn, rule.High).String()
	}
	document, errRun := verify.Run(ctx, j, options)
	a.Stderr.Progress("")
	if document == nil {
		return errRun
	}
	if err := show(a, document, render.View.Verification); err != nil {
		return err
	}
	if errRun != nil {
		a.warn("%v", errRun)
	}
	switch {
	case document.Failed:
		return exitWith(exitFailed)
	case errRun != nil || document.Incomplete:
		return exitWith(exitUnfinished)
	}
	return nil
}
