package host

import "testing"

func TestAbsKeepsARootedPathAtTheRoot(t *testing.T) {
	m := Machine{WorkDir: `D:\work`}
	for typed, want := range map[string]string{"/": `D:\`, `\srv/x`: `D:\srv\x`, "srv": `D:\work\srv`, `C:\srv`: `C:\srv`} {
		if got := m.Abs(typed); got != want {
			t.Errorf("%s: got %s, want %s", typed, got, want)
		}
	}
}
