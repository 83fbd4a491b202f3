package store

import (
	"errors"
	"os"
	"testing"
)

func TestSwapLeavesWhatItHasNotRead(t *testing.T) {
	old, theirs, ours := []byte("old"), []byte("theirs"), []byte("ours")
	for name, c := range map[string]struct{ expected, found, data, want []byte }{
		"replaced":         {old, old, ours, ours},
		"created":          {nil, nil, ours, ours},
		"removed":          {old, old, nil, nil},
		"saved meanwhile":  {old, theirs, ours, theirs},
		"made meanwhile":   {nil, []byte{}, ours, []byte{}},
		"gone meanwhile":   {old, nil, ours, nil},
		"saved, not empty": {old, theirs, nil, theirs},
	} {
		t.Chdir(t.TempDir())
		if c.found != nil {
			must(t, os.WriteFile("file", c.found, 0o600))
		}
		err := Swap("file", c.expected, c.data, 0o600)
		names, _ := os.ReadDir(".")
		if !holds("file", c.want) || len(names) > 1 || errors.Is(err, ErrChanged) == holds("file", c.data) {
			t.Errorf("%s: %v, leaving %v", name, err, names)
		}
	}
}

func TestSaveAfterTheLastLookIsPutBack(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("file", []byte("ours"), 0o600))
	must(t, os.WriteFile("temp", []byte("theirs"), 0o600))
	if err := exchange("file", "temp"); err != nil {
		t.Skip("this file system has no exchange")
	}
	for _, expected := range [][]byte{[]byte("old"), nil} {
		if err := swapIn("temp", "file", expected, []byte("ours")); !errors.Is(err, ErrChanged) || !holds("file", []byte("theirs")) {
			t.Errorf("expecting %q: %v", expected, err)
		}
	}
}
