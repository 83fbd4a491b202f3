package change

import "slices"

// Step is one thing that a plan does, in words. A person may take it or leave it.
type Step struct {
	What string
	// Clients names those whose files it changes.
	Clients []string
}

// Declines reports whether the person has left that step out, so that its edits must not be made.
func (p *Plan) Declines(what string) bool { return slices.Contains(p.Declined, what) }

// Did records a step whose edits are in the plan. The same words for several clients are one step.
func (p *Plan) Did(what, client string) {
	step := p.stepsByWords[what]
	if step == nil {
		step = &Step{What: what}
		p.Steps, p.stepsByWords[what] = append(p.Steps, step), step
	}
	if client != "" && !slices.Contains(step.Clients, client) {
		step.Clients = append(step.Clients, client)
	}
}

// Revision rises with each edit that changes a file.
func (p *Plan) Revision() int { return p.revision }
