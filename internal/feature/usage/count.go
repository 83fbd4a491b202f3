package usage

import (
	"maps"
	"slices"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/history"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// tally adds up the calls of one tool.
type tally struct {
	calls, errors int
	last, bytes   int64
	// projects counts the calls by folder, with "" for those without one.
	projects map[string]int
}

// tallies are by the tool's name.
type tallies map[string]*tally

func (t tallies) add(tool string, call history.Call) {
	if t[tool] == nil {
		t[tool] = &tally{projects: map[string]int{}}
	}
	sum := t[tool]
	sum.calls++
	sum.errors += score(call.Failed)
	sum.last, sum.bytes = max(sum.last, call.At), sum.bytes+int64(call.Bytes)
	sum.projects[call.Project]++
}

// countCalls counts the transcripts' calls, and then those that only the guard has seen.
func (l *ledger) countCalls() {
	callees := l.attribute()
	seen := witnesses{}
	for _, call := range l.logged {
		seen[serverTool{call.server, call.tool}] = nil
	}
	for _, c := range known.Clients {
		for _, call := range l.histories[c].Calls {
			to := callees[call.Target]
			to.count(c, call)
			key := serverTool{to.server, to.tool}
			if calls, isLogged := seen[key]; isLogged {
				seen[key] = append(calls, &witness{Call: call, client: c})
			}
		}
	}
	for _, call := range seen.unwitnessed(l.logged) {
		call.count(call.client, call.Call)
	}
}

func (to callee) count(by *client.Client, call history.Call) {
	if to.server == nil {
		return
	}
	to.server.tools.add(to.tool, call)
	if to.entry != nil {
		to.entry.tools.add(to.tool, call)
		to.entry.sawCall(call)
	}
	if by != nil && !slices.Contains(to.server.callers, by.ID) {
		to.server.callers = append(to.server.callers, by.ID)
	}
}

// use adds tallies up. A nil one is a tool without calls.
func (l *ledger) use(sums ...*tally) report.Use {
	var use report.Use
	var last int64
	projects := map[string]int{}
	for _, sum := range slices.DeleteFunc(sums, func(sum *tally) bool { return sum == nil }) {
		use.Calls, use.Errors, use.ResultBytes = use.Calls+sum.calls, use.Errors+sum.errors, use.ResultBytes+sum.bytes
		use.Unplaced += sum.projects[""]
		last = max(last, sum.last)
		maps.Copy(projects, sum.projects)
	}
	delete(projects, "")
	use.Projects = report.List(each(slices.Sorted(maps.Keys(projects)), l.mask))
	if last > 0 {
		use.LastUsed = shownTime(time.UnixMilli(last))
	}
	return use
}

func spanOf(sessions []history.Session) report.Span {
	if len(sessions) == 0 {
		return report.Span{}
	}
	first := slices.MinFunc(sessions, func(a, b history.Session) int { return a.From.Compare(b.From) })
	last := slices.MaxFunc(sessions, func(a, b history.Session) int { return a.To.Compare(b.To) })
	return report.Span{Sessions: len(sessions), From: shownTime(first.From), To: shownTime(last.To)}
}

func shownTime(at time.Time) *time.Time { return new(at.UTC().Truncate(time.Second)) }
