package guard

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/tty"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

const (
	longestStderrLine = 64 << 10
	lastLines         = 8
)

// serverStderr masks what a server logs, a whole line at a time, since a write may end inside a secret.
type serverStderr struct {
	witness *witness
	// A talkative server must not push the calls out of the log.
	allowance *rate.Limiter
	line      []byte

	mu   sync.Mutex
	last []string
}

func newServerStderr(w *witness) *serverStderr {
	return &serverStderr{witness: w, allowance: rate.NewLimiter(rate.Every(5*time.Second), 200)}
}

func (s *serverStderr) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		s.line = append(s.line, piece[:min(len(piece), longestStderrLine-len(s.line))]...)
		if piece[len(piece)-1] == '\n' {
			s.pass()
		}
	}
	return len(data), nil
}

// Close passes on a last line that lacks its break.
func (s *serverStderr) Close() error {
	if len(s.line) > 0 {
		s.pass()
	}
	return nil
}

func (s *serverStderr) pass() {
	text := s.witness.masker.MaskLog(strings.TrimRight(string(s.line), "\r\n"))
	if len(s.line) == longestStderrLine {
		// Its end may be half a secret.
		text = strings.ToValidUTF8(text[:len(text)/2], "") + "…"
	}
	s.line = s.line[:0]
	plain := tty.StripEscapes(text)
	if plain != text {
		plain = s.witness.masker.MaskLog(plain)
	}
	if strings.TrimSpace(plain) != "" {
		s.keep(secret.Printable(plain))
	}
	s.witness.lines <- text + "\n"
}

func (s *serverStderr) keep(line string) {
	const longestKept = 240
	if s.allowance.Allow() {
		s.witness.log(runlog.Record{Event: runlog.Stderr, Detail: line})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last = append(s.last[max(0, len(s.last)+1-lastLines):], strings.ToValidUTF8(line[:min(len(line), longestKept)], ""))
}

func (s *serverStderr) lastWords() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.last, "\n")
}
