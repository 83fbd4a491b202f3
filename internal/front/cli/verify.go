package cli

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

type verifyOptions struct {
	selection                             selection
	threshold                             threshold
	db                                    string
	timeout                               time.Duration
	all, offline, noAudit, update, asJSON bool
}

func (a *app) verifyCommand() *cobra.Command {
	var options verifyOptions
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
	flags.BoolVar(&options.all, "all", false, "check the whole catalog")
	flags.BoolVar(&options.offline, "offline", false, "use stored hashes and embedded advisories only")
	flags.BoolVar(&options.noAudit, "no-audit", false, "do not ask OSV for advisories")
	flags.BoolVar(&options.update, "update", false, "store hashes, and move catalog names to their latest version")
	options.threshold.bind(cmd)
	flags.Lookup("strict").Usage = "exit 1 on HOOK, WARN, SKIP and medium CVEs too"
	flags.Lookup("fail-on").Usage = "exit 1 on a CVE from this `SEVERITY` up, or none (default high)"
	options.selection.bind(cmd)
	bindDB(cmd, &options.db)
	acceptNoSpawn(cmd)
	bindServiceTimeout(cmd, &options.timeout)
	bindJSON(cmd, &options.asJSON)
	return cmd
}

func (a *app) verify(ctx context.Context, options verifyOptions, args []string) error {
	if options.offline && options.update {
		return usagef("--update stores what it downloads, so it cannot go with --offline")
	}
	c, err := a.openCatalog(options.db)
	if err != nil {
		return err
	}
	subjects, err := a.verifySubjects(c, options, args)
	if err != nil {
		return err
	}
	verifier := verify.Verifier{
		Services: a.services(options.timeout), Catalog: c, Now: a.Machine.Now,
		Offline: options.offline, NoAudit: options.noAudit, Progress: a.counter("verifying"),
	}
	var results []verify.Result
	var errStore error
	if options.update {
		results, errStore = verifier.Update(ctx, subjects)
	} else {
		results = verifier.All(ctx, subjects)
	}
	a.Stderr.Progress("")
	if err := show(a, options.asJSON, verify.BuildVerification(a.header("verify"), verifier, results), render.View.Verification); err != nil {
		return err
	}
	if errStore != nil {
		a.warn("%v", errStore)
	}
	severity := "none"
	if options.threshold.failOn != never {
		severity = cmp.Or(options.threshold.failOn, rule.High).String()
	}
	switch {
	case slices.ContainsFunc(results, func(r verify.Result) bool { return r.FailedFrom(severity, options.threshold.strict) }):
		return exitWith(exitFailed)
	case errStore != nil || slices.ContainsFunc(results, verify.Result.Incomplete):
		return exitWith(exitUnfinished)
	}
	return nil
}

func (a *app) verifySubjects(c *catalog.Catalog, options verifyOptions, args []string) ([]verify.Subject, error) {
	var subjects []verify.Subject
	switch selects := options.selection.projectOnly || len(options.selection.clients) > 0; {
	case options.all && len(args) > 0:
		return nil, usagef("give targets or --all, not both")
	case selects && (options.all || len(args) > 0):
		return nil, usagef("--client and --project-only select among your own servers; give no target")
	case options.all:
		for _, e := range c.Entries() {
			subjects = append(subjects, verify.OfEntry(e))
		}
	case len(args) == 0:
		inv, err := a.inventory(options.selection)
		if err != nil {
			return nil, err
		}
		subjects = verify.Launched(inv)
	}
	for _, arg := range slices.Compact(slices.Sorted(slices.Values(args))) {
		t, err := target.Parse(arg)
		if err != nil {
			return nil, usagef("%v", err)
		}
		subject, err := verify.Named(c, t)
		if err != nil {
			return nil, usagef("%v", err)
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}
