package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxReply    = 128 << 20
	maxDownload = 1 << 30
	maxRetries  = 3
	// patience bounds a reply that trickles in, as a multiple of the time-out.
	patience = 20
	// hopeless is how many look-ups in a row may fail before a service is no longer retried.
	hopeless   = 3
	everyQuota = "*"
)

// sender is what all services share.
type sender struct {
	Options
	client func() *http.Client
	cache  *cache
	now    func() time.Time
}

// service sends requests to one service, at its pace.
type service struct {
	*sender
	name string
	// base is its address, if that is the same for every request.
	base  string
	slots chan struct{}
	pace  *rate.Limiter
	// hasHiddenLimit is set for GitHub, whose secondary limit may come with no header, and holds for every quota.
	hasHiddenLimit bool

	mu sync.Mutex
	// limits holds, by a request's quota, the rate limit that was met last.
	limits map[string]limit
	// failures counts the look-ups in a row that failed, and silences the attempts in a row that timed out.
	failures, silences int
}

type limit struct {
	refusal *StatusError
	ends    time.Time
}

func (s *sender) service(name string, parallel, perSecond int) *service {
	return &service{
		sender: s,
		name:   name,
		slots:  make(chan struct{}, parallel),
		pace:   rate.NewLimiter(rate.Limit(perSecond), perSecond),
		limits: map[string]limit{},
	}
}

type request struct {
	// method is GET if empty.
	method, url string
	// header's empty values are not sent.
	header map[string]string
	body   []byte
	// limit caps the reply's body; the default is maxReply.
	limit int64
	// quota names a rate limit that is counted apart from the service's main one.
	quota string
	// maxAge is how long a cached reply is used without asking. With none, it is used only if the service confirms it.
	maxAge time.Duration
	// revision is a further part of the cache's key.
	revision string
	// client takes the place of the shared one.
	client *http.Client
}

// send makes a request, with retries. It hands read every reply but a 5xx or a rate limit, again after a retry.
func (s *service) send(ctx context.Context, r request, read func(*http.Response) error) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	case <-ctx.Done():
		return networkError(ctx, s.name, ctx.Err())
	}
	lastStart := time.Now().Add(s.Timeout)
	var pause time.Duration
	for retries := 0; ; retries++ {
		if err := s.wait(ctx, r.quota, pause, lastStart); err != nil {
			return err
		}
		asked, err := s.attempt(ctx, r, read)
		pause = cmp.Or(asked, s.FirstRetry<<retries)
		if !s.retryAfter(err, retries == maxRetries || time.Now().Add(pause).After(lastStart)) {
			return err
		}
	}
}

// wait pauses before an attempt. A rate limit that one request met holds back all of them.
func (s *service) wait(ctx context.Context, quota string, pause time.Duration, lastStart time.Time) error {
	s.mu.Lock()
	met, silences := s.limits[quota], s.silences
	if all := s.limits[everyQuota]; all.ends.After(met.ends) {
		met = all
	}
	s.mu.Unlock()
	// Otherwise each of hundreds of look-ups would wait out its own time-out.
	if silences >= 2*cap(s.slots) {
		return &NetworkError{Service: s.name, Cause: s.silence().Error()}
	}
	if met.ends.After(lastStart) {
		return met.refusal
	}
	select {
	case <-time.After(max(pause, time.Until(met.ends), s.pace.Reserve().Delay())):
		return nil
	case <-ctx.Done():
		return networkError(ctx, s.name, ctx.Err())
	}
}

// retryAfter counts an attempt's outcome and says whether another should follow.
func (s *service) retryAfter(err error, exhausted bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if network, ok := errors.AsType[*NetworkError](err); ok && network.Cause == s.silence().Error() {
		s.silences++
		return false
	}
	s.silences = 0
	switch {
	case !passing(err):
		s.failures = 0
		return false
	case exhausted || s.failures >= hopeless:
		s.failures++
		return false
	}
	return true
}

func passing(err error) bool {
	if network, ok := errors.AsType[*NetworkError](err); ok {
		return !network.lasting
	}
	status, ok := errors.AsType[*StatusError](err)
	brokeDown := ok && status.Status >= 500 && status.Status != http.StatusNotImplemented
	return brokeDown || RateLimited(err)
}

// attempt makes one request, and gives the pause that the service asked for, if any.
func (s *service) attempt(ctx context.Context, r request, read func(*http.Response) error) (pause time.Duration, err error) {
	err = s.exchange(ctx, r, func(reply *http.Response) error {
		refused := &StatusError{Service: s.name, Status: reply.StatusCode}
		pause = s.pauseAsked(reply.Header)
		if pause == 0 && s.hasHiddenLimit && isHiddenLimit(reply) {
			pause = time.Minute
		}
		// Only a quota that is used up leaves the others open.
		if s.hasHiddenLimit && reply.Header.Get("X-Ratelimit-Remaining") != "0" {
			r.quota = everyQuota
		}
		switch {
		case reply.StatusCode == http.StatusTooManyRequests, reply.StatusCode == http.StatusForbidden && pause > 0:
			refused.RetryAt = s.now().Add(cmp.Or(pause, time.Minute))
			s.mu.Lock()
			defer s.mu.Unlock()
			s.limits[r.quota] = limit{refused, time.Now().Add(pause)}
			return refused
		case reply.StatusCode >= 500:
			return refused
		}
		pause = 0
		return read(reply)
	})
	return pause, err
}

// pauseAsked reads Retry-After, in seconds or as a date, or else GitHub's headers. It is 0 if they ask for nothing.
func (s *service) pauseAsked(header http.Header) time.Duration {
	const shortest = time.Millisecond
	if seconds, err := strconv.ParseInt(header.Get("Retry-After"), 10, 32); err == nil {
		return max(time.Duration(seconds)*time.Second, shortest)
	}
	if date, err := http.ParseTime(header.Get("Retry-After")); err == nil {
		return max(date.Sub(s.now()), shortest)
	}
	if header.Get("X-Ratelimit-Remaining") != "0" {
		return 0
	}
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil {
		return max(time.Unix(reset, 0).Sub(s.now()), s.FirstRetry)
	}
	return time.Minute
}

func (s *sender) silence() refusal { return refusal("no answer for " + s.Timeout.String()) }

// exchange is one request and its reply, under the time-outs and the cap on size.
func (s *service) exchange(ctx context.Context, r request, read func(*http.Response) error) error {
	ctx, finish := context.WithTimeoutCause(ctx, patience*s.Timeout, refusal("the reply is too slow; raise --timeout"))
	defer finish()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(s.Timeout, func() { cancel(s.silence()) })
	defer silence.Stop()

	out, err := http.NewRequestWithContext(ctx, cmp.Or(r.method, http.MethodGet), r.url, bytes.NewReader(r.body))
	if err != nil || out.URL.Host == "" || !slices.Contains([]string{"http", "https"}, out.URL.Scheme) {
		return networkError(ctx, s.name, refusal("its address is not an http(s) URL"))
	}
	for name, value := range r.header {
		if value != "" {
			out.Header.Set(name, value)
		}
	}
	out.Header.Set("User-Agent", "mcpvet/"+s.Version)
	client := r.client
	if client == nil {
		client = s.client()
	}
	reply, err := client.Do(out)
	if err != nil {
		return networkError(ctx, s.name, err)
	}
	defer reply.Body.Close()
	body := &guardedBody{
		source:    reply.Body,
		limit:     cmp.Or(r.limit, maxReply),
		announced: reply.ContentLength,
		heard:     func() { silence.Reset(s.Timeout) },
	}
	guarded := *reply
	guarded.Body = io.NopCloser(body)
	err = read(&guarded)
	if body.failure != nil {
		return networkError(ctx, s.name, body.failure)
	}
	return err
}

// guardedBody caps a reply and remembers why it broke, whatever its reader makes of that.
type guardedBody struct {
	source                 io.Reader
	limit, announced, seen int64
	heard                  func()
	failure                error
}

func (b *guardedBody) Read(buffer []byte) (int, error) {
	if b.failure != nil {
		return 0, b.failure
	}
	n, err := b.source.Read(buffer)
	b.heard()
	b.seen += int64(n)
	if max(b.seen, b.announced) > b.limit {
		n, err = 0, refusal(fmt.Sprintf("the reply is over the limit of %d MiB", b.limit>>20))
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a reader's clean end is io.EOF itself
		b.failure = err
	}
	return n, err
}
