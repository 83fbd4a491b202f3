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
		Use:   "install TARGET [-- ARG…] | --as NAME -- COMMAND",
		Short: "verify a server, pin it, and add it to your clients",
		Long: `Install adds a server to the project's .mcp.json, or to each --client's file.
A TARGET is a catalog name, npm:PKG[@VERSION], pypi:PKG[@VERSION], oci:IMAGE or
a URL. It exits 1 if verification or a critical or high rule fails, and 3 if
the package could not be checked. Secrets are only ever written as references;
a public key or a demo login for this machine is written as you give it. For
your own files, it asks on a terminal for a server's secrets, and stores
them. With --store and no question, it stores the exported values.`,
		Example: `  mcpvet install playwright
  mcpvet install github --client cursor --client codex --toolsets repos
  mcpvet install https://kb.example.com/mcp --env KB_TOKEN --global
  mcpvet install --as notes -- node ./notes/server.js`,
		ValidArgsFunction: completeFrom(a.catalogNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			targets, words := cutAtDash(cmd, args)
			if len(targets) > 1 || len(args) == 0 || slices.Contains(targets, "") {
				return usagef("give one TARGET, or --as NAME and a command after --")
			}
			options.Target, options.Words = strings.Join(targets, ""), words
			return a.install(cmd.Context(), options)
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
	flags.BoolVar(&options.Replace, "replace", false, "overwrite a different entry of that name")
	flags.BoolVar(&options.Freeze, "freeze", false, "pin an npm package's dependencies too, as of today")
	bindStore(cmd, &options.store)
	a.bindPinning(cmd, &options.pinner)
	return with(cmd, a.bindPolicy, a.bindConsent, a.bindJSON)
}

func (a *app) install(ctx context.Context, options installOptions) (err error) {
	if options.Clients, err = clientsByID(options.clients...); err != nil {
		return err
	}
	if err := a.equip(&options.pinner); err != nil {
		return err
	}
	a.Stderr.Progress("verifying…")
	candidate, err := edit.Prepare(ctx, a.Machine, &options.pinner, options.Request)
	a.Stderr.Progress("")
	if err != nil {
		return err
	}
	ask := a.wayToSecrets(ctx, options.store)
	return a.editConfigs(ctx, "install "+candidate.Name, func(editor *edit.Editor, _ *report.Change) error {
		if ask != nil {
			if err := editor.AskSecrets(ctx, candidate, options.store, ask); err != nil {
				return err
			}
			// The answers hold when the change is planned again.
			ask = nil
		}
		return editor.Install(candidate)
	})
}
