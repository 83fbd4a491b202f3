package host

import "fmt"

// Mistake is a request that makes no sense as it stands, as opposed to one that could not be finished.
type Mistake struct{ reason string }

func (m *Mistake) Error() string { return m.reason }

// Mistakef words a Mistake.
func Mistakef(format string, args ...any) error { return &Mistake{fmt.Sprintf(format, args...)} }
