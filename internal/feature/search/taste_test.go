package search

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// described takes each tool as "name: description".
func described(listed, description string, tools ...string) *Candidate {
	c := newCandidate(listed, description)
	for _, tool := range tools {
		name, about, _ := strings.Cut(tool, ": ")
		c.tools = append(c.tools, tooldef.Tool{Name: name, Raw: fmt.Appendf(nil, `{"description": %q}`, about)})
	}
	return c
}

func TestWhatAnAgentDoesItself(t *testing.T) {
	for _, c := range []struct {
		want, description string
		tools             []string
	}{
		{"GET", "Fetches a URL and returns its body", nil},
		{"GET", "One tool that makes an HTTP GET request to the status page", nil},
		{"GET", "Status pages", []string{"httpGet"}},
		{"GET", "Status pages", []string{"get: Sends a GET request to a URL"}},
		{"GET", "A plain HTTP GET", []string{"status"}},
		{"grep", "Notes", []string{"read_file: Reads a file", "list_directory"}},
		{"date", "Gives the current time", nil},
		{"", "", nil},
		{"", "Accounts and balances", []string{"get: Gives a balance"}},
		{"", "HTTP GET, POST and PUT with stored collections", nil},
		{"", "Fetches a URL in a real browser", nil},
		{"", "Read files in Dropbox", []string{"read_file: Reads a file in Dropbox"}},
		{"", "Time tracking", nil},
		{"", "HTTP GET and more", []string{"http_get", "crawl_site"}},
	} {
		if got := described("com.acme/x", c.description, c.tools...).nativeWay(); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q with %q: got %q, want %q", c.description, c.tools, got, c.want)
		}
	}
}

func TestSameJob(t *testing.T) {
	buckets := described("com.one/aws-s3", "Manage AWS buckets", "list_buckets", "get_object")
	for other, want := range map[*Candidate]bool{
		described("com.two/s3-aws-mcp", "Objects"):                            true,
		described("com.two/two-aws-tools", "All of it"):                       true,
		described("com.two/aws-storage", "Manage your AWS buckets"):           true,
		described("com.two/aws-storage", "Blobs", "listBuckets", "getObject"): true,
		described("com.one/aws-iam", "Manage AWS roles", "list_roles"):        false,
		described("com.two/aws-iam", ""):                                      false,
	} {
		if got := sameJob(buckets, other, []string{"aws"}); got != want {
			t.Errorf("%s, %q: got %v", other.ListedAs, other.Description, got)
		}
	}
}

func TestTheRulesApplyToWhatIsFound(t *testing.T) {
	w := newWorld(t)
	hosted := func(name, description string) {
		remotes := []upstream.Transport{{Type: "streamable-http", URL: "https://example.com/" + name}}
		w.MCPRegistry.Add(upstream.ServerJSON{Name: name, Description: description, Remotes: remotes}, "active")
	}
	hosted("com.ledger/mcp", "Accounts")
	hosted("com.b/ledger-get", "Makes an HTTP GET request")
	w.MCPRegistry.Add(server("org.acme/ledger", "npm", "ledger-mcp"), "active")
	result, c := w.search("ledger")
	var advice report.Advice
	result.addTo(&advice)
	got := fmt.Sprint(len(advice.Picks()))
	for _, s := range advice.Skipped {
		got += fmt.Sprintf("; %s %s %s", s.Name, s.Rule, s.Reason)
	}
	want := "1; com.ledger/mcp duplicate covered by ledger; com.b/ledger-get native five-minute rule: an agent does a plain HTTP GET itself"
	if got != want {
		t.Errorf(" got %s\nwant %s", got, want)
	}
	if _, err := c.Get("ledger-get"); err == nil {
		t.Error("a skipped server was saved")
	}

	heavy := described("com.acme/till", "Receipts", "print")
	heavy.Tools, heavy.installedBytes = new(1), 200_000_000
	if rule, _ := (searcher{machine: w.m, catalog: c}).objectTo(heavy); rule != "bloat" {
		t.Errorf("200 MB for one tool breaks the rule %q", rule)
	}
}
