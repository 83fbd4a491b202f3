package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// services prepares the clients of outside services. A timeout of 0 is the default one.
func (a *app) services(timeout time.Duration) *upstream.Services {
	return upstream.New(a.Machine, upstream.Options{Version: a.Version, Timeout: timeout})
}

func bindDB(cmd *cobra.Command, into *string) {
	cmd.Flags().StringVar(into, "db", "", "use this `FILE` in place of the catalog")
}

// openCatalog opens the catalog, or the file that --db names.
func (a *app) openCatalog(db string) (*catalog.Catalog, error) { return catalog.Open(a.Machine, db) }

// catalogNames completes the names of entries.
func (a *app) catalogNames() []string {
	if a.settleMachine() != nil {
		return nil
	}
	c, err := a.openCatalog("")
	if err != nil {
		return nil
	}
	var names []string
	for _, e := range c.Entries() {
		names = append(names, e.Name)
	}
	return names
}

// counter shows how far a job has come, on a terminal.
func (a *app) counter(doing string) func(done, total int) {
	a.Stderr.Progress(doing)
	return func(done, total int) { a.Stderr.Progress(fmt.Sprintf("%s %d/%d", doing, done, total)) }
}
