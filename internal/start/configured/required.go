package configured

import (
	"slices"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// isRequired reports whether the entry's client gives up altogether when that server fails.
func isRequired(entry *inventory.Server) bool {
	key := entry.Dialect().RequiredKey
	return key != "" && entry.Waiting == "" && !entry.Ignored && entry.Merged().Node.Get(key).IsTrue()
}

// isRequiredBy reports whether one of the others cannot work without the entry.
func isRequiredBy(entry *inventory.Server, others []*inventory.Server) bool {
	return isRequired(entry) && slices.ContainsFunc(others, func(other *inventory.Server) bool { return other.Client == entry.Client })
}

// failsToStart reports whether the entry's client would surely get no connection. A server without tools has started.
func (s *Outcome) failsToStart(entry *inventory.Server) bool {
	v := s.Verdict(entry)
	return s.Broken || v.surelyFails() && !v.Failure.ClientOnly && v.Failure.Class != probe.NoTools && !s.Displaced
}

// failWithRequired fails the sound entries of each client that gives up over a required one.
func failWithRequired(m host.Machine, outcomes []*Outcome) {
	failures := map[string]*probe.Failure{}
	for _, o := range outcomes {
		for _, entry := range o.Entries {
			if isRequired(entry) && o.failsToStart(entry) {
				failures[entry.Client.ID] = givesUp(m, entry)
			}
		}
	}
	for _, o := range outcomes {
		for _, entry := range o.Entries {
			if failure := failures[entry.Client.ID]; failure != nil && o.Listed() && o.Verdict(entry).Failure == nil {
				o.verdicts[entry] = Verdict{Failure: failure}
			}
		}
	}
}

func givesUp(m host.Machine, required *inventory.Server) *probe.Failure {
	return refusal(
		required.Client.Name+" does not start, as the required server "+required.Label()+" fails",
		"mend that one, or write "+required.Pair(required.Dialect().RequiredKey, false)+" in its entry in "+m.Display(required.File.File),
	)
}
