package cli

import (
	"bytes"
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/front/serve"
)

func (a *app) serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "offer scan, recommend, verify and audit as an MCP server",
		Long: `Serve is an MCP server on stdio, for an agent to ask. Its tools only read: it
edits no config and starts no other server, and names the command that would.`,
		Example: `  claude mcp add --scope user mcpvet -- mcpvet serve`,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if a.Interactive {
				a.warn("waiting for an MCP client on stdin; press Ctrl-C to stop")
			}
			return serve.Serve(cmd.Context(), a.Version, a.runCaptured, a.Stdin, a.Stdout)
		},
	}
}

// runCaptured runs another command line on this run's machine, away from the streams that carry the protocol.
func (a *app) runCaptured(ctx context.Context, args []string) serve.Output {
	if a.Machine.StandIn {
		// Otherwise MCPVET_HOME would win over the --home that we were given.
		args = append([]string{"--home=" + a.Machine.Home}, args...)
	}
	var stdout, stderr bytes.Buffer
	// A warning is not wrapped, as that could split a path or a command.
	unwrapped := tty.Style{Width: math.MaxInt16}
	exit := Run(ctx, Env{
		Machine: a.Machine, Version: a.Version, Stdin: strings.NewReader(""),
		Stdout: tty.Stream{Writer: &stdout}, Stderr: tty.Stream{Writer: &stderr, Style: unwrapped},
	}, args)
	return serve.Output{Stdout: stdout.Bytes(), Stderr: stderr.String(), Unfinished: exit == exitUnfinished}
}
