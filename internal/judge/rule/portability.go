package rule

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var portability = Rule{
	ID: "portability", Severity: Info,
	Summary: "works here and not for a teammate",
	Fires:   "`cmd /c` or a path in someone's home folder in a project's file, and a byte-order mark in any file.",
	Quiet:   "The same commands and paths in your own files.",
	Why:     "A project's file is shared with people on other systems, and text gets copied between clients.",
	Advice:  "Drop the wrapper, use paths relative to the project, and save files as plain UTF-8.",
	file: func(_ *Facts, file *inventory.File) []Finding {
		if file.Doc == nil || !file.Doc.BOM || file.Doc.UTF16 || file.Refuses().BOM != client.Unknown {
			return nil
		}
		return []Finding{{
			Subject: "BOM", Pos: document.Pos{Line: 1, Column: 1},
			Message: "the file starts with a byte-order mark (BOM), which some clients refuse", Remedy: "save it as UTF-8 without a BOM",
		}}
	},
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		if s.Scope != client.Project || !s.Checkout {
			return nil
		}
		var findings []Finding
		if s.Launch.Has(launch.Batch) {
			findings = append(findings, Finding{
				Subject: "cmd", Pos: s.Word(-1).Node.Pos,
				Message: "cmd /c exists only on Windows, so this fails on macOS and Linux", Remedy: "start the program directly",
			})
		}
		for _, value := range s.Values {
			if value.Role != client.Other && value.Role != client.URL && hasHomePath(facts.Machine, value.Text) {
				return append(findings, Finding{
					Subject: "home", Pos: value.Node.Pos,
					Message: holder(value) + " holds a path in one person's home folder", Remedy: "write a path relative to the project",
				})
			}
		}
		return findings
	},
}

func hasHomePath(m host.Machine, text string) bool {
	if _, value, isOption := strings.Cut(text, "="); isOption {
		text = value
	}
	_, rest := cutDrive(strings.ReplaceAll(text, `\`, "/"))
	_, inHome := host.Within(m.Home, text)
	return inHome || strings.HasPrefix(rest, "/home/") || strings.HasPrefix(rest, "/Users/") && !strings.HasPrefix(rest, "/Users/Shared")
}
