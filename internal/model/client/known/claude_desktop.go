package known

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// Anthropic documents little of this file, so the facts here rest on users' reports.
var claudeDesktop = client.Client{
	ID: "claude-desktop", Name: "Claude Desktop",
	Protocol: client.Protocol{Reported: true, Limit: client.Limit{Default: time.Minute}, Refuses: typeScript1Quirks, Messages: typeScriptMessages},
	Log:      &claudeDesktopLog,
	Places: []client.Place{
		{Path: claudeStoreFolder + "/claude_desktop_config.json", On: host.Windows, Legacy: true},
		{Path: "<app>/Claude/claude_desktop_config.json"},
		{Path: "<app>/claude/claude_desktop_config.json", On: host.Linux, Legacy: true},
	},
	Dialect: client.Dialect{
		Shape: client.Reported, StdioOnly: true,
		OtherOff: client.Reported, OffHint: "remove the entry",
		Variables: client.Variables{Others: client.Reported},
		NoCwd:     true, Extend: reportIgnoredCwd,
	},
	Start: client.Start{FromDesktop: true},
	Rejects: client.Rejects{
		Comments: client.Reported, TrailingComma: client.Reported, BOM: client.Reported, Effect: "loads no server from it",
	},
	AfterInstall: client.Reminders{User: "quit Claude Desktop before this is written: while it runs, it reportedly overwrites outside edits"},
	Inherits:     inheritsBasics,
	Discover:     claudeDesktopExtensions,
	Apply:        ignoreOutsideStore,
}

func reportIgnoredCwd(e *client.Entry) {
	if e.Cwd != "" {
		e.Report("cwd", client.Problem{
			Fault: client.Unread, Minor: true, Message: e.Source.Client.Verb(e.Dialect().Shape, `ignores "cwd"`),
			Remedy: "remove it, and give the server absolute paths or its own folder flag",
		})
	}
}

const claudeStoreFolder = "<local>/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"

// ignoreOutsideStore marks the files that Windows hides from the MSIX app, as its own folder has one of that name.
func ignoreOutsideStore(site *client.Site, c *client.Client, entries []*client.Entry) []client.Problem {
	var problems []client.Problem
	for _, name := range []string{"claude_desktop_config.json", "extensions-installations.json"} {
		for _, live := range site.Paths(c, claudeStoreFolder+"/"+name) {
			if _, err := os.Stat(live); err != nil {
				continue
			}
			hidden := slices.DeleteFunc(slices.Clone(entries), func(e *client.Entry) bool {
				return e.Source.File != filepath.Join(appDirOn(site.Machine, host.Windows), "Claude", name)
			})
			for _, problem := range client.IgnoreFiles(hidden, "reportedly reads only the file of this name in its package's folder", "move them to "+site.Machine.Display(live)) {
				problem.Evidence = client.Reported
				problems = append(problems, problem)
			}
		}
	}
	return problems
}

func appDirOn(m host.Machine, system string) string {
	m.OS = system
	return m.AppDir()
}

var claudeDesktopLog = client.Log{
	Files:   []string{"~/Library/Logs/Claude/mcp-server-*.log", "<app>/Claude/logs/mcp-server-*.log", claudeStoreFolder + "/logs/mcp-server-*.log"},
	Owns:    func(file, server string) bool { return filepath.Base(file) == "mcp-server-"+server+".log" },
	Failure: errorLine,
}
