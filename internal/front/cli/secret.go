package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/secrets"
	"github.com/mcpvet/mcpvet/internal/output/render"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

func (a *app) secretCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "secret",
		Short: "keep secrets in the keychain, and out of your configs",
		Long: `An entry that starts through mcpvet run can refer to a secret in the system's
keychain, in an encrypted file, in 1Password or in pass. A secret goes only to
the command that it was granted to.`,
		Example: `  mcpvet secret move
  mcpvet secret list
  mcpvet secret set GITHUB_TOKEN`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.secretMoveCommand(), a.secretSetCommand(), a.secretListCommand(), a.secretRemoveCommand(), a.secretGrantCommand())
	return cmd
}

// bindStore leaves into empty unless the flag is given.
func bindStore(cmd *cobra.Command, into *string) {
	stores := []string{secret.InKeychain, secret.InFile}
	cmd.Flags().Func("store", "use this `STORE`: keychain, or file, which is no stronger than file permissions", func(name string) error {
		if !slices.Contains(stores, name) {
			return fmt.Errorf("give %s", strings.Join(stores, " or "))
		}
		*into = name
		return nil
	})
	must(cmd.RegisterFlagCompletionFunc("store", completeFrom(func() []string { return stores })))
}

// oneKey quotes no argument, as a wrong one may be the secret.
func oneKey(_ *cobra.Command, args []string) error {
	if len(args) != 1 {
		return usagef("give one KEY; the secret itself comes from a prompt or stdin, never from an argument")
	}
	return keychain.CheckKey(args[0])
}

func (a *app) secretSetCommand() *cobra.Command {
	var store string
	cmd := &cobra.Command{
		Use:   "set KEY",
		Short: "store or rotate a secret, from a prompt or stdin",
		Long: `Set stores a secret where that key is stored or referred to, and a new key in
the keychain. Every server that uses it gets the new value at its next start,
and mcpvet audit counts the rotation from today. Undo does not reverse it.`,
		Example: `  mcpvet secret set GITHUB_TOKEN
  gh auth token | mcpvet secret set GITHUB_TOKEN --store file`,
		Args: oneKey,
		RunE: func(cmd *cobra.Command, args []string) error { return a.setSecret(cmd.Context(), args[0], store) },
	}
	bindStore(cmd, &store)
	return with(cmd, a.bindJSON)
}

func (a *app) setSecret(ctx context.Context, key, store string) error {
	places, err := secrets.Places(a.Machine, key, store)
	if err != nil {
		return err
	}
	value, err := a.readSecret(ctx, key)
	if err != nil {
		return err
	}
	return a.changeSecrets(places, func(store *keychain.Store, place report.StoredSecret) (string, error) {
		changed, err := store.Rotate(ctx, key, value)
		switch {
		case !changed:
			return key + " in the " + place.Store + " store has that value already.", err
		case len(place.Servers) == 0:
			return fmt.Sprintf("Stored %s. An entry refers to it as %s.", key, store.Reference(key)), err
		}
		return fmt.Sprintf("Stored %s in the %s store. Restart to use it: %s.", key, place.Store, strings.Join(place.Servers, ", ")), err
	})
}

// changeSecrets does work in each place, and shows what it says, or as JSON the list that results.
func (a *app) changeSecrets(places []report.StoredSecret, work func(*keychain.Store, report.StoredSecret) (string, error)) error {
	for _, place := range places {
		store, err := keychain.Open(a.Machine, place.Store)
		if err != nil {
			return err
		}
		said, err := work(store, place)
		if err == nil && !a.json {
			err = a.print(a.Stdout.Wrap("", "  ", secret.Printable(said)))
		}
		if err != nil {
			return err
		}
	}
	if a.json {
		return a.listSecrets()
	}
	return nil
}

func (a *app) secretListCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "list the keys and their servers, and never a value",
		Example: "  mcpvet secret list --json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return a.listSecrets() },
	}
	return with(cmd, a.bindJSON, acceptNoSpawn)
}

func (a *app) listSecrets() error {
	list, damage := secrets.List(a.Machine)
	if list == nil {
		return damage
	}
	err := show(a, &report.Secrets{Header: a.header("secrets"), Secrets: list}, render.View.Secrets)
	if err != nil {
		return err
	}
	return damage
}

func (a *app) secretRemoveCommand() *cobra.Command {
	var store string
	cmd := &cobra.Command{
		Use:     "remove KEY",
		Short:   "delete a secret from its store",
		Long:    "Remove says which servers would stop, and asks. Undo does not reverse it.",
		Example: "  mcpvet secret remove OLD_TOKEN",
		Args:    oneKey,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.removeSecret(cmd.Context(), args[0], store) },
	}
	bindStore(cmd, &store)
	return with(cmd, a.bindConsent, a.bindJSON)
}

func (a *app) removeSecret(ctx context.Context, key, store string) error {
	places, err := secrets.Places(a.Machine, key, store)
	if err != nil {
		return err
	}
	// A store that is named is tried all the same, since the index may have been lost.
	places = slices.DeleteFunc(places, func(place report.StoredSecret) bool { return place.Missing && store == "" })
	if len(places) == 0 {
		return usagef("no secret %s is stored; mcpvet secret list shows the keys", key)
	}
	for _, place := range places {
		if len(place.Servers) > 0 {
			a.warn("without %s in the %s store, these would not start: %s", key, place.Store, strings.Join(place.Servers, ", "))
		}
	}
	agreed := a.yes || a.dryRun
	if !agreed {
		agreed, err = a.ask("Delete " + key + "? This cannot be undone.")
	}
	if err != nil {
		return err
	}
	if !agreed {
		a.warn("nothing was deleted")
		return exitWith(exitFailed)
	}
	return a.changeSecrets(places, func(store *keychain.Store, place report.StoredSecret) (string, error) {
		if a.dryRun {
			return "Dry run: " + key + " would be deleted from the " + place.Store + " store.", nil
		}
		return "Deleted " + key + " from the " + place.Store + " store.", store.Remove(ctx, key)
	})
}
