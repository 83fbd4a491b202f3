package host

import "fmt"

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
