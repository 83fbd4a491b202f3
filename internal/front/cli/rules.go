package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/render"
)

func (a *app) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules [ID]",
		Short: "list the rules, or explain one",
		Example: `  mcpvet rules
  mcpvet rules unpinned-package`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFrom(ruleIDs),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := checkRules(args...); err != nil {
				return err
			}
			return show(a, rule.Manual(a.header("rules"), strings.Join(args, "")), render.View.Rules)
		},
	}
	return with(cmd, a.bindJSON, acceptNoSpawn)
}

func ruleIDs() []string {
	var ids []string
	for _, group := range rule.Groups() {
		for _, r := range group.Rules {
			ids = append(ids, r.ID)
		}
	}
	return ids
}

func checkRules(ids ...string) error {
	for _, id := range ids {
		if rule.ByID(id) == nil {
			return usagef("there is no rule %q; mcpvet rules lists them", id)
		}
	}
	return nil
}
