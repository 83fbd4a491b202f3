package rule

import (
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var rejectedSyntax = Rule{
	ID: "rejected-syntax", Severity: High, Traits: Breaks,
	Summary: "is written in a way that its client refuses",
	Fires:   "Comments, a trailing comma, a byte-order mark, UTF-16 or an empty file, where that client's parser refuses it.",
	Quiet:   "Clients that accept it.",
	Why:     "The file looks fine in an editor, and the client drops all of its servers or does not start.",
	Advice:  "Save the file as plain JSON in UTF-8.",
	file: func(_ *Facts, file *inventory.File) []Finding {
		if file.Doc == nil {
			return nil
		}
		var findings []Finding
		for _, refusal := range file.Refusals(file.Doc) {
			message := file.Client.Verb(refusal.Evidence, "refuses "+refusal.What)
			if effect := file.Refuses().Effect; effect != "" {
				message += ", and " + effect
			}
			if !file.Owned() || file.Named {
				refusal.Edits = nil
			}
			findings = append(findings, Finding{
				Severity: atMost(High, refusal.Evidence), Subject: refusal.What, Pos: refusal.Pos, Message: message, Remedy: refusal.Remedy,
				Edits: refusal.Edits, Caution: refusal.Caution, Reported: refusal.Evidence != client.Confirmed,
			})
		}
		return findings
	},
}
