package cli

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

func (a *app) catalogScoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "score STARS DAYS IN_REGISTRY HAS_INSTALL\n                       CRITICAL_ISSUES [LICENSE]",
		Short: "compute a health score, with its breakdown",
		Long: `Score rates a server from its repository's stars, the days since its last
commit, whether it is in the official registry and has an install command (true
or false), its critical issues (open issues ÷ 10) and its SPDX licence.`,
		Example:               "  mcpvet catalog score 1200 5 true true 2 MIT",
		DisableFlagsInUseLine: true,
		Args:                  cobra.RangeArgs(5, 6),
		ValidArgsFunction:     cobra.NoFileCompletions,
		RunE: func(_ *cobra.Command, args []string) error {
			stars, errStars := amountArgument("STARS", args[0])
			days, errDays := amountArgument("DAYS", args[1])
			listed, errListed := truthArgument("IN_REGISTRY", args[2])
			installs, errInstalls := truthArgument("HAS_INSTALL", args[3])
			critical, errCritical := amountArgument("CRITICAL_ISSUES", args[4])
			if err := cmp.Or(errStars, errDays, errListed, errInstalls, errCritical); err != nil {
				return err
			}
			inputs := catalog.Inputs{Stars: new(int(stars)), LastCommitDays: new(int(days)), InRegistry: &listed, HasInstall: installs, CriticalIssues: &critical}
			if len(args) > 5 {
				inputs.License = &args[5]
			}
			return show(a, catalog.ScoreReport(a.header("score"), inputs), render.View.Score)
		},
	}
	return with(cmd, a.bindJSON, acceptNoSpawn)
}

func amountArgument(name, text string) (float64, error) {
	amount, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(amount) || amount < 0 || amount > math.MaxInt32 {
		return 0, usagef("%s is a number from 0 up, not %q", name, text)
	}
	return amount, nil
}

func truthArgument(name, text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "1":
		return true, nil
	case "false", "no", "0":
		return false, nil
	}
	return false, usagef("%s is true or false, not %q", name, text)
}
