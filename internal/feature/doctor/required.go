package doctor

import (
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// failWithRequired fails the entries that work, where their client gives up over a required one that does not.
// The diagnoses are those of the entries, in their order.
func failWithRequired(m host.Machine, entries []*inventory.Server, diagnoses []report.Diagnosis) {
	for i, required := range entries {
		key := required.Dialect().RequiredKey
		if key == "" || diagnoses[i].Status != report.Fails || required.Waiting != "" || required.Ignored || !required.Merged().Node.Get(key).IsTrue() {
			continue
		}
		cause := required.Client.Name + " does not start, as the required server " + required.Label() + " fails"
		remedy := "mend that one, or write " + required.Pair(key, false) + " in its entry in " + m.Display(required.File.File)
		for j, other := range entries {
			if d := &diagnoses[j]; other.Client == required.Client && d.Status == report.Works {
				d.Status, d.Cause, d.Remedy, d.Tools = report.Fails, report.Optional(cause), report.Optional(remedy), nil
			}
		}
	}
}
