package rule

import (
	"errors"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// UnreadableConfig also covers a policy that cannot be read, and a file that trips one of our checks.
var UnreadableConfig = Rule{
	ID: "unreadable-config", Severity: High, Traits: Breaks,
	Summary: "cannot be read, so its servers are unknown",
	Fires:   "Bad syntax, no permission, or a file past a limit. A config that is a shell script is only noted, as info.",
	Quiet:   "An absent file.",
	Why:     "The client most likely loads nothing from it, and a scan can vouch for nothing in it.",
	Advice:  "Correct the line that the finding names, or move the file away and run `mcpvet restore`.",
	file: func(facts *Facts, file *inventory.File) []Finding {
		if file.Err == nil {
			return nil
		}
		finding := Finding{Message: file.Err.Error(), Remedy: "make it a readable file, or remove it"}
		syntax, isSyntax := errors.AsType[*document.Error](file.Err)
		switch {
		case errors.Is(file.Err, client.ErrScript):
			finding.Severity, finding.Remedy = Info, "check its servers by reading it"
		case isSyntax:
			finding.Message, finding.Pos = syntax.Cause, syntax.Pos
			if syntax.Pos.Line > 0 {
				finding.Remedy = "correct that line; until then the file's servers are unknown"
			}
		}
		if finding.Severity != Info && facts.IsKept != nil && facts.IsKept(file) {
			finding.Remedy = "mend the file, or move it away and run mcpvet restore --client " + file.Client.ID +
				", which brings back its servers and no other setting"
		}
		return []Finding{finding}
	},
}
