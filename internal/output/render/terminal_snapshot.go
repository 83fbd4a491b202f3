package render

import (
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Snapshot says what a snapshot holds, and how to use it. The file is "" for the one in mcpvet's state.
func (v View) Snapshot(s *report.Snapshot, file string) string {
	clients := countBy(s.Entries, func(entry report.SnapshotEntry) string { return entry.Client })
	holds := tty.Count(len(s.Entries), "entry") + " of " + tty.Count(len(clients), "client")
	if file == "" {
		return v.Green("Kept "+holds+".") + "\n" + v.Next("", "the scan says when any vanish, and mcpvet restore brings them back")
	}
	return paragraphs(v.changeNotes(s.Notes),
		v.Green("Wrote "+holds+", without secrets.")+"\n"+v.Next("", "on the other machine: mcpvet restore --from "+launch.Join([]string{file})))
}
