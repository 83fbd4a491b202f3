package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

func (a *app) restoreCommand() *cobra.Command {
	var pinner edit.Pinner
	var from, store string
	cmd := &cobra.Command{
		Use:   "restore [NAME…]",
		Short: "bring back vanished servers, or set up a new machine",
		Long: `Restore puts back the entries that have vanished since the last snapshot, and
leaves the rest of each file alone. With a NAME it also brings back one that was
removed on purpose. With --from it adds the entries of "snapshot -o FILE" that
pass install's gates, and asks for their secrets as install does. It exits 1 if
it refused an entry, and 3 if a package could not be checked.`,
		Example: `  mcpvet restore
  mcpvet restore github
  mcpvet restore --from laptop.json`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if cmd.Flags().Changed("from") {
				return a.restoreFrom(cmd.Context(), &pinner, from, &edit.Arrival{Names: names, Store: store})
			}
			if store != "" {
				return usagef("--store goes with --from")
			}
			return a.editConfigs(cmd.Context(), restoreTitle(names), func(editor *edit.Editor, _ *report.Change) error {
				return editor.Restore(names)
			})
		},
	}
	cmd.Flags().StringVar(&from, "from", "", "take the entries from this snapshot `FILE`")
	bindStore(cmd, &store)
	a.bindPinning(cmd, &pinner)
	return with(cmd, a.bindSelection, a.bindPolicy, a.bindConsent, a.bindJSON, acceptNoSpawn)
}

func restoreTitle(names []string) string {
	return strings.TrimSpace("restore " + strings.Join(names, " "))
}

func (a *app) restoreFrom(ctx context.Context, pinner *edit.Pinner, file string, arrival *edit.Arrival) (err error) {
	if file == "" {
		return usagef("--from needs a file")
	}
	arrival.Snapshot, err = edit.ReadSnapshot(a.Machine, file)
	if err != nil {
		return err
	}
	err = a.equip(pinner)
	if err != nil {
		return err
	}
	if ask := a.wayToSecrets(ctx, arrival.Store); ask != nil {
		arrival.Ask = func(wanted edit.Wanted) (edit.Answer, error) {
			if !a.asksForSecrets() && wanted.Offered == "" && a.Machine.Getenv(wanted.Variable) == "" {
				// It is named as still to be set, and holds up no other entry.
				return edit.Answer{}, nil
			}
			a.Stderr.Progress("")
			return ask(wanted)
		}
	}
	return a.editConfigs(ctx, restoreTitle(arrival.Names)+" from "+file, func(editor *edit.Editor, _ *report.Change) error {
		a.Stderr.Progress("verifying…")
		defer a.Stderr.Progress("")
		return editor.RestoreFrom(ctx, pinner, arrival)
	})
}
