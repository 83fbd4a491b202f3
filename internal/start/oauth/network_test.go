package oauth

import (
	"context"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

const resourcePath = wellKnown + "/mcp"

func TestHostileMetadataGetsNoTokenAndNoPrivateAddress(t *testing.T) {
	const inner, isPrivate = "https://inner.example.com", "is a private address"
	for name, c := range map[string]struct {
		options mock.Options
		want    string
		// isLate is set where the fault shows only after the login page.
		isLate bool
	}{
		"another host's resource":  {setting("resource", "resource", "https://other.example.com/mcp"), "another resource", false},
		"a neighbour's resource":   {setting("resource", "resource", origin+"/tenant"), "another resource", false},
		"the whole host":           {setting("resource", "resource", origin), "another resource", false},
		"another issuer":           {setting("issuer", "issuer", "https://other.example.com"), "does not match", false},
		"no PKCE":                  {setting("issuer", "code_challenge_methods_supported", nil), "PKCE", false},
		"plain http":               {setting("issuer", "token_endpoint", "http://other.example.com/token"), "HTTPS", false},
		"a page in a file":         {setting("issuer", "authorization_endpoint", "file://localhost/etc/hosts"), "no browser is sent", false},
		"a page in an app":         {setting("issuer", "authorization_endpoint", "vscode://localhost/x"), "no browser is sent", false},
		"a script":                 {setting("issuer", "authorization_endpoint", "javascript:alert(1)"), "scheme", false},
		"a private page":           {setting("issuer", "authorization_endpoint", inner+"/authorize"), isPrivate, false},
		"a private issuer":         {setting("resource", "authorization_servers", []string{inner}), isPrivate, false},
		"a loopback issuer":        {setting("resource", "authorization_servers", []string{"http://127.0.0.1:9"}), isPrivate, false},
		"a private registration":   {setting("issuer", "registration_endpoint", inner+"/register"), isPrivate, false},
		"a private token endpoint": {setting("issuer", "token_endpoint", inner+"/token"), isPrivate, true},
		"a redirect inside":        {redirecting(resourcePath, inner+"/x"), isPrivate, false},
		"a redirect to link-local": {redirecting(resourcePath, "https://169.254.0.9/x"), isPrivate, false},
		"a redirect to mapped":     {redirecting(resourcePath, "https://[::ffff:"+inside+"]/x"), isPrivate, false},
		"a redirect to http":       {redirecting(resourcePath, "http://other.example.com/x"), "https address", false},
		"an endless redirect":      {redirecting(resourcePath, resourcePath), "too often", false},
		"a redirect of the code":   {redirecting("/token", "https://other.example.com/x"), "is not sent", true},
		"a redirect of the server": {redirecting("/mcp", inner+"/x"), "it redirects to", false},
	} {
		for _, isProxied := range []bool{false, true} {
			t.Run(name, func(t *testing.T) {
				w := newWorld(t, c.options)
				if isProxied {
					w.behindProxy()
				}
				_, err := w.login(Request{})
				wantError(t, err, c.want)
				w.wantOnly(outside, "mcp.example.com")
				if _, found, _ := Find(w.machine, w.URL); found || len(w.Issued()) > 0 || !c.isLate && len(w.visited) > 0 {
					t.Errorf("stored: %v; issued: %d; visited: %q", found, len(w.Issued()), w.visited)
				}
			})
		}
	}
}

func TestRenewalAndRevocationKeepToTheFence(t *testing.T) {
	for _, isProxied := range []bool{false, true} {
		w := newWorld(t, mock.Options{})
		if isProxied {
			w.behindProxy()
		}
		record := w.mustLogin(Request{})
		w.point("mcp.example.com", outside, inside)
		w.Expire()
		wantError(t, w.call(w.handle()), "is a private address")
		unrevoked, err := logout(t.Context(), w.machine, w.network, record.path)
		hosttest.Must(t, err)
		wantError(t, unrevoked, "is a private address")
		w.wantOnly(outside, "mcp.example.com")
		if counts := w.Counts(); counts.Refreshes+counts.Revocations > 0 {
			t.Errorf("%+v", counts)
		}
	}
}

func TestANameThatTurnsPrivateIsNotFollowed(t *testing.T) {
	w := newWorld(t, mock.Options{})
	var asked atomic.Bool
	w.network.lookup = func(ctx context.Context, kind, name string) ([]netip.Addr, error) {
		if asked.Swap(true) {
			name = "inner.example.com"
		}
		return w.lookup(ctx, kind, name)
	}
	_, err := w.login(Request{})
	wantError(t, err, "is a private address")
	w.wantOnly(outside)
}

func TestAPrivateServerMayHaveAPrivateLogin(t *testing.T) {
	w := newWorld(t, setting("issuer", "token_endpoint", "https://inner.example.com/token"))
	w.point("mcp.example.com", "10.9.9.9")
	w.mustLogin(Request{})
	w.Expire()
	hosttest.Must(t, w.call(w.handle()))
	w.point("inner.example.com", "127.0.0.1")
	w.Expire()
	wantError(t, w.call(w.handle()), "is a private address")
}

func TestNamesThatOnlyTheProxyKnows(t *testing.T) {
	for _, c := range []struct {
		name                   string
		hasOutsideDNS, isTaken bool
	}{
		{"auth.example.com", false, true}, {"auth.example.com", true, false},
		{"vault", false, false}, {"vault.internal", false, false}, {"0x0a.0x010203", false, false},
	} {
		w := newWorld(t, setting("issuer", "token_endpoint", "https://"+c.name+"/token"))
		w.behindProxy()
		if !c.hasOutsideDNS {
			w.point("mcp.example.com")
		}
		_, err := w.login(Request{})
		if c.isTaken {
			hosttest.Must(t, err)
			continue
		}
		wantError(t, err, "no public address")
		w.wantOnly("mcp.example.com")
	}
}

func TestReachOfAddresses(t *testing.T) {
	for want, addresses := range map[reach]string{
		public:    "203.0.113.7 2001:db8::1 64:ff9b::cb00:7107 172.32.0.1",
		private:   "10.0.0.1 172.16.0.1 192.168.0.1 100.64.0.1 fd12::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1:: ::a00:1",
		loopback:  "127.0.0.1 127.9.9.9 ::1 ::ffff:127.0.0.1",
		forbidden: "169.254.0.9 fe80::1%eth0 0.0.0.0 0.1.2.3 :: 224.0.0.1 255.255.255.255 fd00:ec2::9 64:ff9b::a9fe:9",
	} {
		for _, address := range strings.Fields(addresses) {
			if got := reachOf(netip.MustParseAddr(address)); got != want {
				t.Errorf("%s: got %d, want %d", address, got, want)
			}
		}
	}
}

func TestWhichMetadataDescribesAServer(t *testing.T) {
	server, _ := url.Parse(origin + "/team/mcp?project=1")
	for _, c := range []struct {
		resource, place string
		want            bool
	}{
		{origin + "/team/mcp", "https://other.example.com/any", true},
		{origin + ":443/team/mcp/?project=1", origin + "/any", true},
		{origin + "/team/mcp?project=2", origin + "/any", false},
		{origin + "/", origin + wellKnown, true},
		{origin + "/team", origin + wellKnown + "/team", true},
		{origin + "/te", origin + wellKnown + "/te", false},
		{origin, "https://other.example.com" + wellKnown, false},
		{origin + "/team/mcp/more", origin + wellKnown + "/team/mcp/more", false},
	} {
		if describes(c.resource, c.place, server) != c.want {
			t.Errorf("%+v", c)
		}
	}
}
