package cli

import (
	"context"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// fillStore installs packages until it is interrupted.
func (a *app) fillStore(ctx context.Context, work func(context.Context) error) error {
	a.Stderr.Progress("installing")
	defer a.Stderr.Progress("")
	_, err := untilInterrupted(ctx, a, func(ctx context.Context) (any, error) { return nil, work(ctx) })
	return err
}

// pruneStore follows a command that may leave an installed copy unused.
func (a *app) pruneStore(ctx context.Context, spared ...launch.Launch) {
	if !a.dryRun {
		a.warnEach(edit.PruneStore(ctx, a.Machine, spared))
	}
}

// keepingStoreInStep runs a change that may move pins, and then installs what the guarded entries now name.
// What they named before stays until the next time, so that undo needs no network.
func (a *app) keepingStoreInStep(ctx context.Context, stock *edit.Stock, noSpawn bool, change func() error) error {
	before := edit.GuardedIn(inventory.Load(a.Machine, inventory.Options{}))
	outcome := change()
	if a.dryRun || len(before) == 0 {
		return outcome
	}
	request, err := a.ownServers(nil)
	if err == nil {
		request.NoSpawn = noSpawn
		err = a.fillStore(ctx, func(ctx context.Context) error { return stock.ForChanged(ctx, request, before) })
	}
	stock.Release()
	a.warnEach(stock.Notes())
	if err != nil {
		a.warn("the package store is not up to date: %v", err)
	}
	a.pruneStore(ctx, before...)
	if outcome == nil && stock.FoundMalware() {
		return exitWith(exitFailed)
	}
	return outcome
}
