package probe

import "github.com/mcpvet/mcpvet/internal/base/secret"

func newAttempt(spec Spec, options Options) *attempt {
	var given secret.Given
	given.Add(spec.Given)
	given.AddWords(append([]string{spec.URL}, spec.Program.Args...)...)
	spec.Given = given
	return &attempt{spec: spec, options: options, result: Result{masker: given.Masker()}}
}

// LogLine makes what was logged about the server fit to show, as a failure's Detail is.
func (s Spec) LogLine(text string) string {
	a := newAttempt(s, Options{})
	return a.line(a.plain(text))
}
