//go:build linux

package rig

import (
	"slices"
	"testing"
)

const (
	batchSize = 48
	// singlyBelow is the size below which a batch that lost the sound entry is cheaper to try one by one than to split.
	singlyBelow = 7
)

// Experiment tries slips on a real client in as few turns as it safely can.
type Experiment struct {
	Client Client
	// Earlier tells which slips are likely to stop the whole file. It decides how they are batched, never an outcome.
	Earlier Record
	// Settled gets each slip's final outcome, and the turn that showed it.
	Settled func(Slip, Outcome, Turn)
}

type trial struct {
	slip Slip
	turn Turn
}

// Run tries the slips. A success counts at once. A failure may be a lost race or a neighbour's doing, so it must come
// again in other company, and where two tries differ a turn of its own decides.
func (e Experiment) Run(t *testing.T, slips []Slip) {
	var shared, single []Slip
	for _, slip := range slips {
		earlier, known := e.Earlier.Outcomes[slip.Name]
		stopsRun := !earlier.Sound || e.Client.Quits != "" && !earlier.Works()
		if slip.NeedsOwnTurn() || known && stopsRun {
			single = append(single, slip)
		} else {
			shared = append(shared, slip)
		}
	}
	var failed []Slip
	for batch := range slices.Chunk(shared, batchSize) {
		for _, first := range e.try(t, batch) {
			if !e.settleIfSure(first) {
				failed = append(failed, first.slip)
			}
		}
	}
	for _, batch := range deal(failed) {
		for _, second := range e.try(t, batch) {
			if second.turn.Outcome(second.slip).Works() {
				t.Logf("%s failed once and worked once", second.slip.Name)
				single = append(single, second.slip)
			} else {
				e.settle(second)
			}
		}
	}
	for _, slip := range single {
		if !e.settleIfSure(e.try(t, []Slip{slip})[0]) {
			e.settle(e.try(t, []Slip{slip})[0])
		}
	}
}

// deal makes batches in which each slip has other neighbours than in the table.
func deal(slips []Slip) [][]Slip {
	batches := make([][]Slip, (len(slips)+batchSize-1)/batchSize)
	for i, slip := range slips {
		batches[i%len(batches)] = append(batches[i%len(batches)], slip)
	}
	return batches
}

// settleIfSure settles a success, and a client's refusal to start at all, in which there is no race.
func (e Experiment) settleIfSure(tried trial) bool {
	outcome := tried.turn.Outcome(tried.slip)
	sure := outcome.Works() && outcome.Sound || !tried.turn.Asked && tried.turn.Exit != 0
	if sure {
		e.settle(tried)
	}
	return sure
}

func (e Experiment) settle(tried trial) {
	e.Settled(tried.slip, tried.turn.Outcome(tried.slip), tried.turn)
}

// try runs a batch, and splits it until every loss of the sound entry is down to one slip.
func (e Experiment) try(t *testing.T, batch []Slip) []trial {
	var turn Turn
	finished := false
	// A subtest clears its scene away.
	t.Run("turn", func(t *testing.T) {
		turn = e.Client.Stage(t, batch...).Turn(t, "")
		finished = true
	})
	if !finished {
		t.FailNow()
	}
	var trials []trial
	if len(batch) == 1 || len(turn.toolsOf(Sound)) > 0 {
		for _, slip := range batch {
			trials = append(trials, trial{slip, turn})
		}
		return trials
	}
	size := (len(batch) + 7) / 8
	if len(batch) < singlyBelow {
		size = 1
	}
	for part := range slices.Chunk(batch, size) {
		trials = append(trials, e.try(t, part)...)
	}
	return trials
}
