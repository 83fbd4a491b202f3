package guard

import (
	"crypto/rand"
	"io"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
)

// A witness tells the person what happens, in the log and on stderr. Neither can stop the relay.
type witness struct {
	machine     host.Machine
	run, server string
	// masker is set before the server starts.
	masker secret.Masker
	client atomic.Pointer[string]
	// lines wait for stderr. An empty one asks for a word on flushed.
	lines    chan string
	flushed  chan struct{}
	unlogged sync.Once
	// writing is read-held while a record is written, and guards closed.
	writing sync.RWMutex
	closed  bool
}

func newWitness(m host.Machine, server string, stderr io.Writer) *witness {
	w := &witness{machine: m, run: strings.ToLower(rand.Text()[:10]), server: server, lines: make(chan string, 256), flushed: make(chan struct{})}
	go func() {
		for line := range w.lines {
			if line == "" {
				close(w.flushed)
				return
			}
			_, _ = io.WriteString(stderr, line) // the log has it too
		}
	}()
	return w
}

// close lets a record under way be finished, and ends the log for goroutines that outlive the run.
// It waits only a moment for stderr, which the client may not be reading.
func (w *witness) close() {
	w.writing.Lock()
	w.closed = true
	w.writing.Unlock()

	limit := time.After(250 * time.Millisecond)
	for lines := w.lines; ; lines = nil {
		select {
		case lines <- "":
		case <-w.flushed:
			return
		case <-limit:
			return
		}
	}
}

func (w *witness) log(r runlog.Record) {
	w.writing.RLock()
	defer w.writing.RUnlock()
	// Without a home or --state, the path would lead into the project.
	if w.closed || !filepath.IsAbs(w.machine.StateDir()) {
		return
	}
	r.Run, r.Server = w.run, w.server
	if r.Time.IsZero() {
		r.Time = w.machine.Now()
	}
	if client := w.client.Load(); client != nil {
		r.Client = *client
	}
	if err := runlog.Append(w.machine, r); err != nil {
		w.unlogged.Do(func() { w.say("going on without the log: " + err.Error()) })
	}
}

func (w *witness) say(text string) {
	select {
	case w.lines <- "mcpvet: " + w.server + ": " + secret.Printable(text) + "\n":
	default:
	}
}

// tell is for what the person should not have to look for. The record's text is masked already.
func (w *witness) tell(r runlog.Record) {
	w.log(r)
	w.say(r.Detail)
}

// name makes a name from outside fit to show.
func (w *witness) name(text string) string {
	const longest = 100
	name := []rune(secret.Printable(w.masker.Mask(text)))
	return string(name[:min(len(name), longest)])
}

// meet takes the first name that the client gives.
func (w *witness) meet(client string) {
	if client != "" && w.client.Load() == nil {
		w.client.Store(new(w.name(client)))
		w.log(runlog.Record{Event: runlog.Handshake})
	}
}

// call logs a request that is a call.
func (w *witness) call(r request, outcome string, resultBytes int) {
	if r.method != methodCall {
		return
	}
	w.log(runlog.Record{
		Event: runlog.Call, Time: r.since, Tool: w.name(r.tool), CallID: plainID(r.callID), Outcome: outcome,
		MS: float64(w.machine.Now().Sub(r.since).Microseconds()) / 1000, RequestBytes: r.size, ResultBytes: resultBytes,
	})
}

// plainID is not masked, as an id looks like a key. So only one of the known form is kept.
func plainID(id string) string {
	if !strings.HasPrefix(id, "toolu_") {
		return ""
	}
	return secret.Printable(id)
}
