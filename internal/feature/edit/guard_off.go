package edit

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
)

// Unguard takes the lock off the named entries, or off all, and "mcpvet run" with it unless that has other duties.
// With plain it goes all the same: stored secrets are written back, and its tool filter is lost.
func (e *Editor) Unguard(ctx context.Context, names []string, plain bool) error {
	copies, err := e.copiesToGuard(names)
	if err != nil {
		return err
	}
	for _, s := range copies {
		if plain && s.Source.ParkedFrom != nil {
			e.notef("%s is parked in mcpvet's state, and would go with it; %s puts it back into its client's file", s.Label(), launch.Join([]string{"mcpvet", "enable", s.Label()}))
		}
	}
	for _, s := range slices.DeleteFunc(copies, func(s *inventory.Server) bool { return s.Guard() == nil }) {
		err := e.tryOrLeaveOut(s.Label(), s.Client.ID, func() error {
			if err := refuse("its guard is all that stops it; switch it off first:", e.judge.AgainstEntry(s)); err != nil {
				return err
			}
			e.leaveJail(s)
			if plain {
				return e.makePlain(ctx, s)
			}
			return e.unlock(s)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *Editor) unlock(s *inventory.Server) error {
	unlock := func(flags *launch.GuardFlags) { flags.Locked, flags.Jail = false, launch.Jail{} }
	flags := s.Guard().GuardFlags
	unlock(&flags)
	what := "stop guarding " + s.Label()
	if duties := e.dutiesOf(s, flags); len(duties) > 0 {
		what = "take the lock off " + s.Label()
		if s.Jail().On {
			what += ", and it out of its jail"
		}
		e.notef("%s still starts through mcpvet run, for %s; %s does without it, and writes any secret back into the entry",
			s.Label(), strings.Join(duties, " and "), launch.Join([]string{"mcpvet", "guard", s.Label(), "--off", "--plain"}))
	}
	return e.step(what, s.Client, func() error { return e.loosenRun(s, unlock) })
}

func (e *Editor) makePlain(ctx context.Context, s *inventory.Server) error {
	what, keys := "start "+s.Label()+" without mcpvet", s.SecretKeys()
	if len(keys) > 0 && s.Checkout {
		return refusef("its file is shared with others, so no secret is written into it; write the client's own reference in place of %s", keys[0])
	}
	if len(keys) > 0 {
		what += "; write " + strings.Join(keys, ", ") + " into its entry in the clear"
	}
	if s.Guard().Tools != nil {
		what += "; offer all its tools again"
	}
	return e.step(what, s.Client, func() error {
		if err := e.writeSecretsBack(ctx, s); err != nil {
			return err
		}
		if err := e.takeRun(e.reread(s)); err != nil {
			return err
		}
		// A damaged grant gives nothing anyway.
		all, _ := grants.Load(e.machine)
		return e.revokeUnused(all, e.wholeInventory().Servers, func(g grants.Grant) bool { return g.IsFor(s) })
	})
}

// writeSecretsBack gives an entry those of its stored secrets that "mcpvet run" would.
func (e *Editor) writeSecretsBack(ctx context.Context, s *inventory.Server) error {
	if len(s.SecretKeys()) == 0 {
		return nil
	}
	values, err := configured.SecretsOf(ctx, e.machine, s.Merged())
	if err != nil {
		return &Refusal{err.Error()}
	}
	var edits []document.Edit
	for _, value := range s.Values {
		stored := s.StoredSecrets(value)
		for _, ref := range stored {
			literal := values[ref].Reveal()
			e.plan.Hide(values[ref])
			if expanded, unknown := s.Expand(e.machine, value.Role, literal); expanded != literal || len(unknown) > 0 {
				return refusef("%s would take a part of %s for a variable", s.Client.Name, ref.Key)
			}
		}
		if len(stored) > 0 {
			filled := secret.Fill(value.Node.Text, values)
			e.plan.Hide(secret.NewValue(filled))
			edits = append(edits, document.Set(s.RouteTo(value.Node), document.NewString(filled)))
		}
	}
	e.note("the stored secrets stay as they are; mcpvet secret remove takes one away")
	return e.apply(s.Source, edits...)
}
