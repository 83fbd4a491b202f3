package upstream_test

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

var widget = upstream.Repo{Host: "github.com", Owner: "acme", Name: "widget"}

func TestRetries(t *testing.T) {
	for name, c := range map[string]struct {
		fault           http.HandlerFunc
		times, requests int
		want            string
	}{
		"passing 500":       {fake.Status(500), 3, 4, ""},
		"lasting 500":       {fake.Status(500), fake.Always, 4, "answered HTTP 500"},
		"passing 429":       {fake.Status(429, "Retry-After", "0"), 1, 2, ""},
		"lasting 429":       {fake.Status(429), fake.Always, 4, "limits requests until 12:01"},
		"long Retry-After":  {fake.Status(429, "Retry-After", "3600"), fake.Always, 1, "until 13:00"},
		"dated Retry-After": {fake.Status(429, "Retry-After", "Fri, 25 Dec 2026 14:00:00 GMT"), fake.Always, 1, "until 14:00"},
		"403":               {fake.Status(403), fake.Always, 1, "answered HTTP 403"},
		"cut off once":      {fake.CutOff, 1, 2, ""},
		"cut off":           {fake.CutOff, fake.Always, 4, "cut off"},
		"empty":             {fake.Body(""), fake.Always, 1, "not in its format"},
		"empty object":      {fake.Body("{}"), fake.Always, 1, "not in its format"},
		"null":              {fake.Body("null"), fake.Always, 1, "not in its format"},
		"a portal's page":   {fake.Body("<html>"), fake.Always, 1, "not in its format"},
		"too large":         {fake.Status(200, "Content-Length", "200000000"), fake.Always, 1, "limit of 128 MiB"},
		"endless redirects": {fake.Status(302, "Location", "/a"), fake.Always, 6, "more than 5 redirects"},
	} {
		t.Run(name, func(t *testing.T) {
			services := fake.New(t)
			services.NPM.Publish(fake.Package{Name: "a", Version: "1.0.0"})
			services.NPM.Fail("", c.times, c.fault)
			_, err := services.Clients(hosttest.New(t)).NPM.Latest(t.Context(), "a")
			wantError(t, err, c.want)
			if errors.Is(err, upstream.ErrNotFound) {
				t.Error("a failure reads as not found")
			}
			if got := len(services.NPM.Requests("")); got != c.requests {
				t.Errorf("%d requests, want %d", got, c.requests)
			}
		})
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want %q", err, want)
	}
}

func TestAStallCostsOneTimeout(t *testing.T) {
	services := fake.New(t)
	services.NPM.Fail("", fake.Always, fake.Stall)
	clients := upstream.New(services.Attach(hosttest.New(t)), upstream.Options{Timeout: 200 * time.Millisecond, FirstRetry: time.Millisecond})
	_, err := clients.NPM.Package(t.Context(), "a")
	wantError(t, err, "no answer for 200ms")
	if got := len(services.NPM.Requests("")); got > 1 {
		t.Errorf("%d requests", got)
	}
}

func TestASilentServiceIsGivenUp(t *testing.T) {
	services := fake.New(t)
	services.GitHub.Fail("", fake.Always, fake.Stall)
	clients := upstream.New(services.Attach(hosttest.New(t)), upstream.Options{Timeout: 20 * time.Millisecond})
	for range 20 {
		_, err := clients.GitHub.Repository(t.Context(), widget)
		wantError(t, err, "no answer")
	}
	if got := len(services.GitHub.Requests("")); got > 8 {
		t.Errorf("%d requests", got)
	}
}

func TestADeadServiceIsNoLongerRetried(t *testing.T) {
	services := fake.New(t)
	services.NPM.Fail("", fake.Always, fake.Status(503))
	clients := services.Clients(hosttest.New(t))
	for range 10 {
		_, err := clients.NPM.Package(t.Context(), "a")
		wantError(t, err, "503")
	}
	if got := len(services.NPM.Requests("")); got != 3*4+7 {
		t.Errorf("%d requests", got)
	}
}

func TestARateLimitHoldsBackItsOwnQuota(t *testing.T) {
	services, m := fake.New(t), hosttest.New(t)
	services.GitHub.Fail("/repos/", fake.Always, fake.RateLimit(m.Now().Add(time.Hour)))
	clients := services.Clients(m)
	for range 3 {
		if _, err := clients.GitHub.Repository(t.Context(), widget); !upstream.RateLimited(err) {
			t.Errorf("got %v", err)
		}
	}
	if got := len(services.GitHub.Requests("")); got != 1 {
		t.Errorf("%d requests", got)
	}
	_, err := clients.GitHub.Search(t.Context(), "widget", 5)
	wantError(t, err, "")
}

func TestGitHubsSecondaryLimitStopsEveryCall(t *testing.T) {
	for body, isLimit := range map[string]bool{
		`{"message": "You have exceeded a secondary rate limit."}`: true, "": true, `{"message": "Repository access blocked"}`: false,
	} {
		services := fake.New(t)
		services.GitHub.Fail("/repos/", fake.Always, func(w http.ResponseWriter, r *http.Request) {
			fake.Status(http.StatusForbidden, "X-Ratelimit-Remaining", "4000")(w, r)
			fake.Body(body)(w, r)
		})
		github := services.Clients(hosttest.New(t)).GitHub
		for range 3 {
			_, err := github.Repository(t.Context(), widget)
			wantError(t, err, map[bool]string{true: "limits requests until 12:01 UTC", false: "answered HTTP 403"}[isLimit])
		}
		_, _ = github.Search(t.Context(), "widget", 5)
		if got := len(services.GitHub.Requests("")); got != map[bool]int{true: 1, false: 4}[isLimit] {
			t.Errorf("%q: %d requests", body, got)
		}
	}
}

func TestASecondaryLimitWithRetryAfterStopsSearchesToo(t *testing.T) {
	services := fake.New(t)
	services.GitHub.Fail("/repos/", fake.Always, fake.Status(http.StatusForbidden, "Retry-After", "3600"))
	github := services.Clients(hosttest.New(t)).GitHub
	_, _ = github.Repository(t.Context(), widget)
	_, err := github.Search(t.Context(), "widget", 5)
	if got := len(services.GitHub.Requests("")); got != 1 || !upstream.RateLimited(err) {
		t.Errorf("%d requests: %v", got, err)
	}
}

func TestParallelismIsBounded(t *testing.T) {
	services := fake.New(t)
	var running, over atomic.Int32
	services.GitHub.Fail("", fake.Always, func(w http.ResponseWriter, _ *http.Request) {
		if running.Add(1) > 4 {
			over.Add(1)
		}
		time.Sleep(20 * time.Millisecond)
		running.Add(-1)
		w.WriteHeader(http.StatusNotFound)
	})
	clients := services.Clients(hosttest.New(t))
	var all sync.WaitGroup
	for range 12 {
		all.Go(func() {
			_, err := clients.GitHub.Repository(t.Context(), widget)
			wantError(t, err, "404")
		})
	}
	all.Wait()
	if over.Load() > 0 {
		t.Error("more than 4 requests at once")
	}
}

func TestCache(t *testing.T) {
	services, m := fake.New(t), hosttest.New(t)
	now := m.Now()
	m.Now = func() time.Time { return now }
	stars := func(step string, options upstream.Options, serve, want int) {
		t.Helper()
		services.GitHub.Add(fake.Repo{Name: "acme/widget", Stars: serve})
		got, err := upstream.New(services.Attach(m), options).GitHub.Repository(t.Context(), widget)
		if err != nil || *got.Stars != want {
			t.Fatalf("%s: got %+v, %v, want %d stars", step, got, err, want)
		}
	}
	stars("first", upstream.Options{}, 1, 1)
	stars("cached", upstream.Options{}, 2, 1)
	stars("fresh", upstream.Options{Fresh: true}, 3, 3)
	now = now.Add(2 * time.Hour)
	stars("expired", upstream.Options{}, 4, 4)

	files, _ := filepath.Glob(filepath.Join(m.CacheDir(), "http/*"))
	data, _ := os.ReadFile(files[0])
	if err := os.WriteFile(files[0], []byte(strings.Replace(string(data), `count":4`, `count":9`, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	stars("damaged", upstream.Options{}, 5, 5)

	now = now.AddDate(0, 1, 0)
	m.Environ = append(m.Environ, "GITHUB_TOKEN=other")
	stars("another token", upstream.Options{}, 6, 6)
	if _, err := os.Stat(files[0]); err == nil {
		t.Error("a month-old file was kept")
	}
}

func TestAPackageIsAlwaysConfirmedWithTheRegistry(t *testing.T) {
	services := fake.New(t)
	services.NPM.Fail("", 1, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"one"`)
		fake.Body(`{"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{}}}`)(w, r)
	})
	services.NPM.Fail("", 1, fake.Status(http.StatusNotModified))
	clients := services.Clients(hosttest.New(t))
	for range 2 {
		if release, err := clients.NPM.Latest(t.Context(), "a"); err != nil || release.Version != "1.0.0" {
			t.Fatal(release, err)
		}
	}
	if got := services.NPM.Requests("")[1].Header.Get("If-None-Match"); got != `"one"` {
		t.Errorf("If-None-Match: %s", got)
	}
	if _, err := clients.NPM.Latest(t.Context(), "a"); !errors.Is(err, upstream.ErrNotFound) {
		t.Errorf("a removed package gave %v", err)
	}
}

func TestATokenDoesNotFollowARedirectElsewhere(t *testing.T) {
	services, elsewhere, m := fake.New(t), fake.NewFake(t), hosttest.New(t)
	m.Environ = append(m.Environ, "GITHUB_TOKEN=mine")
	services.GitHub.Fail("", 1, fake.Status(302, "Location", elsewhere.URL))
	_, _ = services.Clients(m).GitHub.Repository(t.Context(), widget)
	first, second := services.GitHub.Requests("")[0].Header, elsewhere.Requests("")[0].Header
	if first.Get("Authorization") != "Bearer mine" || first.Get("User-Agent") != "mcpvet/dev" || second.Get("Authorization") != "" {
		t.Errorf("first %v, second %v", first, second)
	}
}

func TestPingAndPost(t *testing.T) {
	endpoint, clients := fake.NewFake(t), fake.New(t).Clients(hosttest.New(t))
	endpoint.Fail("/busy", fake.Always, fake.Status(503))
	endpoint.Fail("/stream", fake.Always, fake.Stall)
	endpoint.Fail("/hook", 1, fake.Status(429))
	endpoint.Fail("/hook", 1, fake.Body("ok"))
	for path, want := range map[string]int{"/busy": 503, "/stream": 200} {
		if status, err := clients.Ping(t.Context(), endpoint.URL+path); status != want || err != nil || len(endpoint.Requests(path)) != 1 {
			t.Errorf("%s: %d, %v", path, status, err)
		}
	}
	wantError(t, clients.Post(t.Context(), endpoint.URL+"/hook", []byte("{}")), "")
	wantError(t, clients.Post(t.Context(), endpoint.URL+"/gone", []byte("{}")), "HTTP 404")
	endpoint.Fail("/moved", fake.Always, fake.Status(302, "Location", endpoint.URL+"/page"))
	endpoint.Fail("/page", fake.Always, fake.Body("ok"))
	wantError(t, clients.Post(t.Context(), endpoint.URL+"/moved", []byte("{}")), "redirects")

	ended, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	_, err := clients.Ping(ended, endpoint.URL)
	wantError(t, err, "timed out")
	for _, address := range []string{strings.Replace(endpoint.URL, "http", "https", 1) + "/private", "private", "ftp://private"} {
		if err := clients.Post(t.Context(), address, nil); err == nil || strings.Contains(err.Error(), "private") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
