package rule

import (
	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var portability = Rule{
	ID: "portability", Severity: Info, Traits: AsWritten,
	Summary: "works here and not for a teammate",
	Fires:   "In a project's file: `cmd /c`, and a path in someone's home folder, on one machine's drive or with backslashes. In any file: a byte-order mark.",
	Quiet:   "The same commands and paths in your own files.",
	Why:     "A project's file is shared with people on other systems, and text gets copied between clients.",
	Advice:  "Drop the wrapper, start paths from the project or the client's home variable, keep an entry for one machine in your own config, and save files as plain UTF-8.",
	file: func(_ *Facts, file *inventory.File) []Finding {
		if file.Doc == nil || !file.Doc.BOM || file.Doc.UTF16 || file.Refuses().BOM != client.Unknown {
			return nil
		}
		finding := Finding{
			Subject: "BOM", Pos: document.Pos{Line: 1, Column: 1},
			Message: "the file starts with a byte-order mark (BOM), which some clients refuse", Remedy: "save it as UTF-8 without a BOM",
		}
		if file.Owned() && !file.Named {
			finding.Offer = offering(document.PlainUTF8(file.Routes()[0]))
		}
		return []Finding{finding}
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
				Command: relaunchCommand(s),
			})
		}
		var paths []Finding
		for _, value := range s.Values {
			if value.Role == client.Other || value.Role == client.URL {
				continue
			}
			finding, found := machinePath(facts.Machine, s, value)
			// One is enough, and a home folder comes first.
			if found && finding.Subject == "home" {
				return append(findings, finding)
			}
			if found && paths == nil {
				paths = []Finding{finding}
			}
		}
		return append(findings, paths...)
	},
}
