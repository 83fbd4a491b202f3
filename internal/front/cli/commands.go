package cli

import "github.com/spf13/cobra"

type commandGroup struct {
	title    string
	commands []*cobra.Command
}

// commandGroups lists every command, as the help shows them.
func (a *app) commandGroups() []commandGroup {
	return []commandGroup{
		{"Inspect", []*cobra.Command{a.scanCommand(), a.exportCommand(), a.rulesCommand(), a.mergeCommand()}},
		{"Probe", []*cobra.Command{a.costCommand(), a.smokeCommand(), a.lockCommand(), a.auditCommand()}},
		{"Choose", []*cobra.Command{a.recommendCommand(), a.searchCommand(), a.verifyCommand(), a.catalogCommand(), a.wrapCommand()}},
		{"Change", []*cobra.Command{a.installCommand(), a.removeCommand(), a.syncCommand(), a.fixCommand(), a.undoCommand()}},
		{"Agents", []*cobra.Command{a.serveCommand()}},
	}
}
