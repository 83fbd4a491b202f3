package change

import "slices"

// Mark gives a function that takes back the edits, steps and notes made from here on.
func (p *Plan) Mark() (rewind func()) {
	files := make([]file, len(p.files))
	for i, f := range p.files {
		files[i] = *f
	}
	steps := make([]Step, len(p.Steps))
	for i, step := range p.Steps {
		steps[i] = *step
	}
	revision, notes, first := p.revision, p.Notes, p.first
	return func() {
		p.first = first
		for i, f := range p.files {
			f.after, f.routes = f.before, nil
			if i < len(files) {
				*f = files[i]
			}
		}
		for i, step := range p.Steps {
			if i < len(steps) {
				*step = steps[i]
			} else {
				delete(p.stepsByWords, step.What)
			}
		}
		p.Steps, p.revision, p.Notes = slices.Clip(p.Steps[:len(steps)]), revision, notes
	}
}
