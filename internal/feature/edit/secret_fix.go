package edit

import (
	"context"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// FixSecrets moves the user's own secrets that a fix has left, where a store is there to be used: the one that is
// named, the one in use, or else a keychain that answers. Only a store that is named must work.
func (e *Editor) FixSecrets(ctx context.Context, outcome Outcome, store string) (Outcome, error) {
	inv := e.inventory()
	isDue := func(s *inventory.Server) bool {
		return !s.Checkout && slices.ContainsFunc(outcome.Left, func(left Left) bool {
			return isLeak(left.Finding) && left.Reason != declined && left.Server != nil && placeOf(left.Server) == placeOf(s)
		})
	}
	servers := slices.DeleteFunc(slices.Clone(inv.Servers), func(s *inventory.Server) bool { return !isDue(s) })
	if len(servers) == 0 || store == "" && !grants.HasStoreToTry(e.machine) {
		return outcome, nil
	}
	rewind := e.mark()
	m := e.newMover(store)
	m.newer = func(s *inventory.Server, l rule.Literal) (string, error) { return m.keyOfSuccessor(ctx, inv, s, l) }
	err := m.move(ctx, servers)
	if err != nil && store == "" && ctx.Err() == nil {
		rewind()
		e.notef("no secret is stored: %s", oneLine(err))
		return outcome, nil
	}
	return m.settle(outcome), err
}

// keyOfSuccessor finds the value that the user has got in place of a leaked one, in the store or in the shell.
func (m *mover) keyOfSuccessor(ctx context.Context, inv *inventory.Inventory, s *inventory.Server, l rule.Literal) (string, error) {
	names := l.Names(s)
	record := m.keeper.index.Find(m.keeper.store.Reference(names[0]))
	held := m.keeper.values[names[0]].Reveal()
	isForIt := len(lists.Without(m.keeper.receivers(names[0]), []string{s.Label()})) == 0
	if record != nil && !record.RotatedAt.IsZero() && held != "" && held != l.Text() && isForIt && !hasRival(inv, s, l) {
		return names[0], nil
	}
	variable := l.Successor(inv, s)
	if _, whole := l.Variable(s); variable == "" || whole != l.Text() {
		return "", nil
	}
	return m.keeper.keyFor(ctx, m.machine.Getenv(variable), names)
}

// hasRival reports whether another secret goes by the same name, as with two accounts.
func hasRival(inv *inventory.Inventory, s *inventory.Server, l rule.Literal) bool {
	return slices.ContainsFunc(inv.Servers, func(other *inventory.Server) bool {
		return slices.ContainsFunc(rule.Literals(other), func(rival rule.Literal) bool {
			return rival.Text() != l.Text() && rival.Names(other)[0] == l.Names(s)[0]
		})
	})
}

// settle counts the findings that the move has cured as fixed.
func (m *mover) settle(outcome Outcome) Outcome {
	_, findings := m.scan()
	places := newPlaces()
	remaining := places.keysOf(findings)
	var stay []Left
	for _, left := range outcome.Left {
		switch reason := m.whyLeft(left.Finding); {
		case !remaining[places.keyOf(left.Finding)]:
			outcome.Fixed = append(outcome.Fixed, left.Finding)
		case reason == declined && isLeak(left.Finding):
			stay = append(stay, Left{left.Finding, reason})
		case reason != "" && isLeak(left.Finding):
			stay = append(stay, Left{left.Finding, reason + "; " + left.Remedy})
		default:
			stay = append(stay, left)
		}
	}
	outcome.Left = stay
	return outcome
}
