package hosttest

import (
	"errors"
	"flag"
	"testing"
)

// Repeatable is the TestMain of a package with property tests. They draw the same values in every run, unless
// -rapid.seed asks for others.
func Repeatable(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}
