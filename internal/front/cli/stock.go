package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/feature/edit"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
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
	errStock := a.restock(ctx, stock, noSpawn, func(ctx context.Context, request configured.Request) error {
		return stock.ForChanged(ctx, request, before)
	})
	a.pruneStore(ctx, before...)
	return cmp.Or(outcome, errStock)
}

// restockJails installs the package of each jailed entry that a change has left without one. It starts no server.
func (a *app) restockJails(ctx context.Context, before []launch.Launch) error {
	stranded := slices.DeleteFunc(edit.Stranded(ctx, a.Machine), func(l launch.Launch) bool { return edit.IsAmong(l, before) })
	if len(stranded) == 0 {
		return nil
	}
	a.verifier.Services = a.services()
	stock := &edit.Stock{Verifier: &a.verifier}
	return a.restock(ctx, stock, true, func(ctx context.Context, request configured.Request) error {
		return stock.ForStranded(ctx, request, stranded)
	})
}

// restock installs packages once a change is made, and fails if that leaves an entry unable to start.
func (a *app) restock(ctx context.Context, stock *edit.Stock, noSpawn bool, install func(context.Context, configured.Request) error) error {
	request, err := a.ownServers(nil)
	if err == nil {
		request.NoSpawn = noSpawn
		err = a.fillStore(ctx, func(ctx context.Context) error { return install(ctx, request) })
	}
	stock.Release()
	a.warnEach(stock.Notes())
	if err != nil {
		a.warn("the package store is not up to date: %v", err)
	}
	if name := stock.Broken(); name != "" {
		a.warn("%s tries again, and mcpvet undo takes the change back", launch.Join([]string{"mcpvet", "guard", name}))
		return exitWith(exitFailed)
	}
	return nil
}
