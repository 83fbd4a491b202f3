package process

import (
	"bytes"
	"sync"
)

const tailSize = 32 << 10

// Tail keeps the end of a stream.
type Tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, data...)
	if len(t.kept) > 4*tailSize {
		t.kept = t.kept[:copy(t.kept, t.kept[len(t.kept)-2*tailSize:])]
	}
	return len(data), nil
}

// String gives what was kept. A cut never falls inside a word, as half a secret could not be masked.
func (t *Tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.kept) <= tailSize {
		return string(t.kept)
	}
	end := t.kept[len(t.kept)-tailSize:]
	for _, separator := range []string{"\n", " "} {
		if _, whole, found := bytes.Cut(end, []byte(separator)); found && len(whole) > 0 {
			return string(whole)
		}
	}
	return ""
}
