package host

import "fmt"

// Mistake is a request that makes no sense as it stands, as opposed to one that could not be finished.
type Mistake struct{ reason string }

func (m *Mistake) Error() string { return m.reason }

// Mistakef words a Mistake.
func Mistakef(format string, args ...any) error { return &Mistake{fmt.Sprintf(format, args...)} }

// Contain turns a panic into an error, so that one input which trips mcpvet cannot end a run over many.
// The panic's own text is left out, since it may quote a secret.
func Contain(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("mcpvet failed on this input (%T); please report that", cause)
		}
	}()
	work()
	return nil
}
