package registry

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

type listing struct {
	Tools []struct {
		Name, Classification string
		Score                float64 `json:"health_score"`
	}
}

func TestListAndShow(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	all := harness.Run(t, m, "catalog", "list", "--json").Stdout
	var whole, some listing
	runJSON(t, m, "catalog", 0, &whole, "catalog", "list", "--db", hosttest.Write(t, m, "copy.json", all))
	runJSON(t, m, "catalog", 0, &some, "catalog", "list", "--category", "vcs", "--query", "bitbucket")
	if len(whole.Tools) < 143 || len(some.Tools) != 1 || some.Tools[0].Name != "bitbucket" {
		t.Errorf("%d in all, and %+v", len(whole.Tools), some)
	}
	if run := harness.Run(t, m, "catalog", "show", "gitlab"); run.Exit != 0 || !strings.Contains(run.Stdout, "GITLAB_TOOLSETS") {
		t.Errorf("got %+v", run)
	}
	for _, args := range []string{"show nothing", "list --category nothing", "list --classification nothing", "refresh nothing", "score 1 2", "score x 1 true true 0", "score 1 1 maybe true 0", "score 1 1 true true NaN"} {
		if run := harness.Run(t, m, strings.Fields("catalog "+args)...); run.Exit != 2 {
			t.Errorf("%s: %+v", args, run)
		}
	}
}

func TestScore(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"1200 5 true true 2":             "{110 Core map[install_cmd:15 license:0 low_issues:5 popularity:20 recency:40 registry:30]}",
		"50 100 false true 7 BUSL-1.1":   "{32.08 Deprecated map[install_cmd:15 license:-10 low_issues:0 popularity:17.08 recency:10 registry:0]}",
		"0 29 0 0 4.9 AGPL-3.0-or-later": "{45 Experimental map[install_cmd:0 license:0 low_issues:5 popularity:0 recency:40 registry:0]}",
	} {
		var got struct {
			Score          float64 `json:"health_score"`
			Classification string
			Breakdown      map[string]float64
		}
		if runJSON(t, hosttest.New(t), "score", 0, &got, strings.Fields("catalog score "+args)...); fmt.Sprint(got) != want {
			t.Errorf("%s: %v", args, got)
		}
	}
}

func TestRefreshResumes(t *testing.T) {
	t.Parallel()
	services := fake.New(t)
	m := services.Attach(hosttest.New(t))
	for _, name := range []string{"redis/mcp-redis", "microsoft/playwright-mcp"} {
		services.GitHub.Add(fake.Repo{Name: name, Stars: 500, PushedAt: time.Now(), License: "MIT"})
	}
	services.MCPRegistry.Add(upstream.ServerJSON{Name: "io.github.redis/mcp-redis", Packages: []upstream.ServerPackage{{RegistryType: "pypi", Identifier: "redis-mcp-server"}}}, "active")
	services.GitHub.Fail("playwright", 1, fake.Status(500))
	var outcome any
	runJSON(t, m, "refresh", 3, &outcome, "catalog", "refresh", "redis", "playwright", "--timeout", "900")
	services.GitHub.Fail("", 1, fake.RateLimit(time.Now().Add(time.Hour)))
	if run := harness.Run(t, m, "catalog", "refresh", "playwright"); run.Exit != 3 || !strings.Contains(run.Stdout+run.Stderr, "GITHUB_TOKEN") {
		t.Errorf("got %+v", run)
	}
	runJSON(t, m, "refresh", 0, &outcome, "catalog", "refresh", "playwright")
	for name, want := range map[string]string{"redis": "{[{redis Core 110}]}", "playwright": "{[{playwright Recommended 80}]}"} {
		var got listing
		if runJSON(t, m, "catalog", 0, &got, "catalog", "show", name); fmt.Sprint(got) != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
