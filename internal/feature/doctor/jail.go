package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// mostHosts is how many refused ones a diagnosis names.
const mostHosts = 5

// noteRefusals adds the hosts that an entry's jail still refuses, of those that it has asked for now or in the log.
func (r *logReader) noteRefusals(p patient, d *report.Diagnosis) {
	s := p.entry.Merged()
	if !s.Jail().On || d.Status == report.Off {
		return
	}
	var asked []string
	if p.started.Outcome != nil {
		for _, refusal := range p.started.Refused {
			asked = append(asked, p.started.Mask(refusal.Host.String()))
		}
	}
	// lastRun has read the log.
	for _, record := range slices.Backward(r.runs[runlog.Path(configured.StateOf(p.machine, s))]) {
		if record.Event == runlog.RefusedHost && record.Server == cmp.Or(s.Guard().Name, s.Label()) {
			asked = append(asked, record.Host)
		}
	}
	var hosts []launch.Host
	var names []string
	for _, text := range asked {
		h, err := launch.ParseHost(text)
		if err == nil && !s.Jail().Allows(h) && !slices.Contains(hosts, h) && len(hosts) < mostHosts {
			hosts, names = append(hosts, h), append(names, h.String())
		}
	}
	if hosts == nil || strings.Contains(string(d.Remedy), "--allow-host") {
		return
	}
	add := func(to *report.Optional, text string) {
		*to = report.Optional(strings.TrimPrefix(string(*to)+"; "+s.Mask(text), "; "))
	}
	add(&d.Cause, "its jail has refused "+strings.Join(names, ", "))
	add(&d.Remedy, "if you trust it with that: "+sandbox.Allow(s.Label(), hosts...))
}
