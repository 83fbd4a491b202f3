package configured

import (
	"fmt"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// A step is one part of a start, with the time that it took and the time that a client gives it.
type step struct {
	name string
	took time.Duration
	wait client.Wait
}

func (s step) isLate() bool { return s.wait.Limited && s.took >= s.wait.Time }

// decisiveStep is the first that was too slow for the entry's client, or else the last that began.
func (s *Outcome) decisiveStep(m host.Machine, entry *inventory.Server) step {
	limit := entry.Client.Protocol.Limit
	handshake, list := limit.For(entry.Entry, m.Getenv)
	first := step{"its start", s.Seen.Handshake, handshake}
	switch {
	case limit.Shared:
		return step{"its start", s.Seen.Handshake + s.Seen.List, handshake}
	case first.isLate() || s.Seen.List == 0:
		return first
	}
	return step{"its list of tools", s.Seen.List, list}
}

// onTime judges a server that did answer.
func (s *Outcome) onTime(m host.Machine, entry *inventory.Server) *probe.Failure {
	slow := s.decisiveStep(m, entry)
	if !slow.isLate() {
		return nil
	}
	detail := fmt.Sprintf("%s took %.1f s, and %s", slow.name, slow.took.Seconds(), waits(entry, slow.wait))
	return &probe.Failure{Class: probe.Timeout, Detail: detail, Remedy: raise(entry, slow)}
}

// onSilence judges a server that we stopped waiting for.
func (s *Outcome) onSilence(m host.Machine, entry *inventory.Server) Verdict {
	slow, failure := s.decisiveStep(m, entry), *s.Failure
	if slow.wait.Limited {
		failure.Detail += "; " + waits(entry, slow.wait)
	}
	if slow.isLate() {
		failure.Remedy = "if it is only slow, " + raise(entry, slow)
		return Verdict{Failure: &failure}
	}
	// A little more than the client's limit settles it.
	longer := max(slow.wait.Time+s.Seen.Handshake+5*time.Second, 2*s.Latency).Round(time.Second)
	failure.Remedy = launch.Join([]string{"mcpvet", "doctor", s.Name, "--timeout", fmt.Sprintf("%.0fs", longer.Seconds())})
	return Verdict{Failure: &failure, Unsure: true}
}

func waits(entry *inventory.Server, wait client.Wait) string {
	if wait.Overflowed {
		return says(entry, "does not wait at all, as its timer cannot count to so high a limit")
	}
	return fmt.Sprintf("%s %g s", says(entry, "waits"), wait.Time.Seconds())
}

// raise says how to give a slow step ample time.
func raise(entry *inventory.Server, slow step) string {
	ample := max(2*slow.took, time.Minute).Round(10 * time.Second)
	switch key, variable := slow.wait.Key, entry.Client.Protocol.Limit.Variable; {
	case key.Name != "" && entry.Source.Owned():
		set := launch.Join([]string{"mcpvet", "set", entry.Label(), "--start-timeout", fmt.Sprintf("%.0fs", ample.Seconds()), "--client", entry.Client.ID})
		return "run " + set + ", or write " + entry.Pair(key.Name, int(ample/key.Unit))
	case key.Name != "":
		return "write " + entry.Pair(key.Name, int(ample/key.Unit))
	case variable != "":
		return fmt.Sprintf("start %s with %s=%d in its environment", entry.Client.Name, variable, ample.Milliseconds())
	}
	return "make the server start sooner, for example by installing it first, as this limit cannot be raised"
}
