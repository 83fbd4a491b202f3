package wire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/net/http/httpguts"
)

const (
	// idleResumes is how often in a row a probe resumes a stream that brings no new event.
	idleResumes = 2
	// resumeLimit is how long a Session tries that, beyond the pauses that the server asks for.
	resumeLimit = 20 * time.Second
	// longestRetry is the most that a server's "retry" counts for.
	longestRetry = 5 * time.Minute
	longestPause = 5 * time.Second
)

// Cursor is how far a stream has been read.
type Cursor struct {
	id    string
	retry time.Duration
	// tries counts the resumptions since the stream was last healthy.
	tries   int
	healthy time.Time
}

// Resumes reports whether the server can send what was missed.
func (c *Cursor) Resumes() bool { return c.id != "" }

// Rewind gives up on what was missed.
func (c *Cursor) Rewind() { c.id = "" }

// Pause waits as long as the server has asked, and longer with each try. It reports false if ctx ends first.
func (c *Cursor) Pause(ctx context.Context) bool {
	pause := min(50*time.Millisecond<<min(c.tries, 10), longestPause)
	// Bridges that lost their server together do not come back together.
	pause -= rand.N(pause / 4)
	c.tries++
	return sleep(ctx, max(pause, c.retry))
}

// Lasted makes the pauses short again, if what began then has lasted.
func (c *Cursor) Lasted(began time.Time) {
	if time.Since(began) > longestPause {
		c.tries, c.healthy = 0, time.Now()
	}
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// Passing reports whether an error may be gone in a moment. It does not say whether the request was read.
func Passing(err error) bool {
	if unconnected, ok := errors.AsType[NetworkError](err); ok {
		return !unconnected.Final()
	}
	if refused, ok := errors.AsType[*StatusError](err); ok {
		return http.StatusBadGateway <= refused.Status && refused.Status <= http.StatusGatewayTimeout
	}
	return errors.Is(err, ErrUnanswered)
}

func (w *web) readStream(body io.Reader, at *Cursor, hear Hear) error {
	began, before := time.Now(), at.id
	err := w.readEvents(body, func(e event) error {
		if e.id != "" && httpguts.ValidHeaderFieldValue(e.id) {
			at.id = e.id
		}
		if e.retry > 0 {
			at.retry = min(e.retry, longestRetry)
		}
		switch {
		case e.name == "endpoint" && w.lasting:
			// A server of the older kind may open its stream for any request.
			return ErrMalformed
		case e.isMessage():
			return hear(e.Heard)
		}
		return nil
	})
	at.Lasted(began)
	if at.id != before {
		at.tries, at.healthy = 0, time.Now()
	}
	return err
}

func (w *web) get(ctx context.Context, at *Cursor) (io.ReadCloser, error) {
	header := http.Header{"Accept": {eventStream}}
	if at.id != "" {
		header.Set("Last-Event-Id", at.id)
	}
	response, err := w.do(ctx, http.MethodGet, w.URL, header, nil)
	if err != nil {
		return nil, err
	}
	if w.lasting && kindOf(response) != eventStream {
		response.Body.Close()
		return nil, ErrMalformed
	}
	return response.Body, nil
}

func (w *web) resume(ctx context.Context, at *Cursor) (io.ReadCloser, error) {
	if w.lasting {
		return w.resumePatiently(ctx, at)
	}
	if at.tries > idleResumes {
		return nil, ErrUnanswered
	}
	if at.retry == 0 {
		at.retry = time.Second
	}
	if !at.Pause(ctx) {
		return nil, ctx.Err()
	}
	return w.get(ctx, at)
}

// resumePatiently hides the type of what went wrong, so that nobody takes a refused GET for a request that was not read.
func (w *web) resumePatiently(ctx context.Context, at *Cursor) (io.ReadCloser, error) {
	for time.Since(at.healthy) < resumeLimit+3*at.retry && at.Pause(ctx) {
		body, err := w.get(ctx, at)
		refused, isRefused := errors.AsType[*StatusError](err)
		// In a conflict, the server has not yet seen the old stream go.
		busy := isRefused && (refused.Status == http.StatusConflict || refused.Status == http.StatusTooManyRequests)
		switch {
		case err == nil:
			return body, nil
		case !busy && !Passing(err):
			return nil, fmt.Errorf("%w, and cannot be resumed: %s", ErrUnanswered, Cause(err))
		}
	}
	return nil, ErrUnanswered
}
