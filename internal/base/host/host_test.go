package host

import "testing"

func TestLookupEnvTakesTheLastOfAWholeName(t *testing.T) {
	environ := []string{"WREN=old", "WREN=a=b", "WRENS=other", "EMPTY=", "BARE"}
	for _, c := range []struct {
		system, name, value string
		set                 bool
	}{
		{Linux, "WREN", "a=b", true}, {Linux, "EMPTY", "", true}, {Windows, "wren", "a=b", true},
		{Linux, "wren", "", false}, {Linux, "WRE", "", false}, {Linux, "BARE", "", false}, {Linux, "WREN=a", "", false},
	} {
		value, set := Machine{OS: c.system, Environ: environ}.LookupEnv(c.name)
		if value != c.value || set != c.set {
			t.Errorf("%s on %s is %q, %t", c.name, c.system, value, set)
		}
	}
}
