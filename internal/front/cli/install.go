package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

type installOptions struct {
	edit.Request
	pinner  edit.Pinner
	clients []string
	store   string
}

func (a *app) installCommand() *cobra.Command {
	var options installOptions
	cmd := &cobra.Command{
		Use:   "install TARGET… [-- ARG…] | --as NAME -- COMMAND",
		Short: "verify a server, pin it, and add it to your clients",
		Long: `Install adds servers to the project's .mcp.json, or to each --client's file.
A TARGET is a catalog name, npm:PKG[@VERSION], pypi:PKG[@VERSION], oci:IMAGE or
a URL. It exits 1 if verification or a critical or high rule fails, and 3 if
the package could not be checked. Secrets are only ever written as references;
a public key or a demo login for this machine is written as you give it. For
your own files, it asks on a terminal for a server's secrets, and stores
them. With --store and no question, it stores the exported values.`,
		Example: `  mcpvet install playwright
  mcpvet install --narrow supabase github-remote
  mcpvet install github --client cursor --client codex --toolsets repos
  mcpvet install https://kb.example.com/mcp --env KB_TOKEN --global
  mcpvet install --as notes -- node ./notes/server.js`,
		ValidArgsFunction: completeFrom(a.catalogNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			targets, words := cutAtDash(cmd, args)
			forOne := len(words) > 0 || slices.ContainsFunc([]string{"as", "env", "header", "toolsets", "tools"}, cmd.Flags().Changed)
			switch {
			case len(args) == 0 || slices.Contains(targets, ""):
				return usagef("give a TARGET, or --as NAME and a command after --")
			case len(targets) > 1 && forOne:
				return usagef("--as, --env, --header, --toolsets, --tools and the words after -- go with one TARGET only")
			case len(targets) == 0:
				targets = []string{""}
			}
			options.Words = words
			return a.install(cmd.Context(), options, targets)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Name, "as", "", "call the server `NAME`")
	bindClients(cmd, &options.clients, "client", "write the file of the client with this `ID` (repeatable)")
	flags.BoolVar(&options.Global, "global", false, "write your own file, not the project's")
	flags.StringArrayVar(&options.Env, "env", nil, "pass on the variable `NAME`, for a URL as its bearer token; or set NAME=VALUE (repeatable)")
	flags.StringArrayVar(&options.Headers, "header", nil, "fill a header from a variable: `HEADER=NAME` (repeatable)")
	flags.StringVar(&options.Toolsets, "toolsets", "", "set the server's own filter to `LIST`")
	flags.StringSliceVar(&options.Tools, "tools", nil, "have the client offer only the tools in `LIST`")
	flags.BoolVar(&options.Narrow, "narrow", false, "use each server's read-only or narrow mode, if the catalog has one")
	flags.StringArrayVar(&options.OwnKeys, "own-env", nil, "fill the variable `NAME` from MCP_NAME, not with your application's value (repeatable)")
	flags.BoolVar(&options.Replace, "replace", false, "overwrite a different entry of that name")
	flags.BoolVar(&options.Freeze, "freeze", false, "pin an npm package's dependencies too, as of today")
	bindStore(cmd, &options.store)
	a.bindPinning(cmd, &options.pinner)
	return with(cmd, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) install(ctx context.Context, options installOptions, targets []string) (err error) {
	options.Clients, err = clientsByID(options.clients...)
	if err != nil {
		return err
	}
	if err := a.equip(&options.pinner); err != nil {
		return err
	}
	a.Stderr.Progress("verifying…")
	candidates, err := edit.PrepareAll(ctx, a.Machine, &options.pinner, options.Request, targets)
	a.Stderr.Progress("")
	if err != nil {
		return err
	}
	title := []string{"install"}
	for _, candidate := range candidates {
		title = append(title, candidate.Name)
	}
	ask := a.wayToSecrets(ctx, options.store)
	return a.editConfigs(ctx, strings.Join(title, " "), func(editor *edit.Editor, _ *report.Change) error {
		if ask != nil {
			if err := editor.AskAllSecrets(ctx, candidates, options.store, ask); err != nil {
				return err
			}
			// The answers hold when the change is planned again.
			ask = nil
		}
		return editor.Install(candidates...)
	})
}
