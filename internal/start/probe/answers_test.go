package probe

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

// answering is a server that gives each method a fixed result, and every other one the error message.
func answering(t *testing.T, results map[string]string, message string) string {
	return serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		answer := fmt.Sprintf(`"error":{"code":-1,"message":%q}`, message)
		if result, ok := results[request.Method]; ok {
			answer = `"result":` + result
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,%s}`, request.ID, answer)
	}))
}

func TestKeyOfTheAddressIsMaskedAlone(t *testing.T) {
	address := answering(t, nil, "bad key canary/0007 for team heron")
	r := Run(t.Context(), Spec{URL: address + "/mcp?team=heron&api_key=canary%2F0007"}, Options{})
	if r.Failure == nil || !strings.HasSuffix(r.Failure.Detail, "bad key **** for team heron") {
		t.Errorf("got %v", r.Failure)
	}
}

func TestValuesInALogAreMasked(t *testing.T) {
	for logged, want := range map[string]string{
		"key c4n4ry00... is bad":  "key **** is bad",
		"key C4N4RY0002LONG":      "key ****",
		"key ending in 0002long":  "key ending in ****",
		"key c4n4%72y0002%6cong":  "key ****",
		"user swordfish":          "user ****",
		"login with canary-0008":  "login with ****",
		"login with canary-0009":  "login with ****",
		"no /srv/data2024/a.json": "no /srv/data2024/a.json",
	} {
		spec := specOf(mock.Behaviour{Exit: 1, Stderr: "%{LOGGED}"})
		spec.Program.Args = append(spec.Program.Args, "postgres://heron:canary-0008@db/x", "--user", "heron:canary-0009")
		spec.Program.Env = []string{"LOGGED=" + logged}
		spec.Secrets, spec.Settings = []string{"c4n4ry0002long", "/srv/data2024/b.json"}, []string{"swordfish"}
		if r := Run(t.Context(), spec, Options{}); r.Failure == nil || !strings.HasSuffix(r.Failure.Detail, ": "+want) {
			t.Errorf("%s: got %v", logged, r.Failure)
		}
	}
}

func TestKeysOfTheHandshakeMatchExactly(t *testing.T) {
	const both, tools = `"instructions":"real","Instructions":"decoy"}`, `{"tools":[{"name":"a"}]}`
	for method, result := range map[string]string{
		"initialize":   `{"protocolVersion":"2025-06-18",` + both,
		methodDiscover: `{"supportedVersions":[{},"2026-07-28"],` + both,
	} {
		r := Run(t.Context(), Spec{URL: answering(t, map[string]string{method: result, "tools/list": tools}, "no")}, Options{})
		if r.Failure != nil || r.Instructions != "real" {
			t.Errorf("%s: got %q, failure %v", method, r.Instructions, r.Failure)
		}
	}
}

func TestServerOfResourcesOnly(t *testing.T) {
	address := answering(t, map[string]string{"initialize": `{"protocolVersion":"2025-06-18","capabilities":{"resources":{}}}`}, "unsupported")
	if r := Run(t.Context(), Spec{URL: address}, Options{}); r.Failure == nil || r.Failure.Class != NoTools {
		t.Errorf("got %v", r.Failure)
	}
}

func TestProxyComesFromTheOptions(t *testing.T) {
	proxy, err := url.Parse(serve(t, mock.Behaviour{Generated: 2}.Streamable(true)))
	if err != nil {
		t.Fatal(err)
	}
	// Nothing listens on that port.
	r := Run(t.Context(), Spec{URL: "http://127.0.0.1:1/"}, Options{Proxy: http.ProxyURL(proxy), Timeout: time.Minute})
	if len(r.Tools) != 2 {
		t.Errorf("got %d tools, failure %v", len(r.Tools), r.Failure)
	}
}
