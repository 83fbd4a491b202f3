package search

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

func TestLaunch(t *testing.T) {
	const (
		npm   = `{"packages": [{"registryType": "npm", "identifier": "a", "version": "1.0.0", %s}]}`
		image = `{"packages": [{"registryType": "oci", "identifier": "r.io/a:1.0.0", "runtimeArguments": [%s]}]}`
	)
	for _, c := range []struct{ server, want string }{
		{fmt.Sprintf(npm, `"runtimeHint": "rm", "runtimeArguments": [{"type": "positional", "value": "-y"}]`), "npx -y a@1.0.0 []"},
		{fmt.Sprintf(npm, `"packageArguments": [{"type": "positional", "value": "; rm -rf x"}]`), "npx -y a@1.0.0 '; rm -rf x' []"},
		{fmt.Sprintf(npm, `"packageArguments": [
			{"type": "named", "name": "--mode", "value": "{m}", "variables": {"m": {"default": "ro"}}},
			{"type": "named", "name": "--port", "default": "80"},
			{"type": "named", "name": "--extra", "value": "{e}", "variables": {"e": {}}},
			{"type": "named", "name": "--stdio", "format": "boolean", "isRequired": true},
			{"type": "positional", "valueHint": "data_dir", "isRequired": true}],
			"environmentVariables": [{"name": "A_KEY", "isRequired": true}, {"name": "DEBUG"}]`), "npx -y a@1.0.0 --mode ro --stdio '<data-dir>' [A_KEY]"},
		{fmt.Sprintf(npm, `"packageArguments": [{"value": "db://{host}", "isRequired": true, "variables": {"host": {}}}]`), "a@1.0.0 '<db-host>' []"},
		{`{"packages": [{"registryType": "mcpb"}, {"registryType": "pypi", "identifier": "a", "version": "2.0",
			"runtimeArguments": [{"type": "named", "name": "--python", "value": "3.12"}]}]}`, "uvx --python 3.12 a==2.0 []"},
		{fmt.Sprintf(image, `{"type": "named", "name": "-e", "value": "KEY={k}", "isRequired": true, "variables": {"k": {}}}`), "no-new-privileges -e KEY r.io/a:1.0.0 [KEY]"},
		{`{"packages": [{"registryType": "nuget"}], "remotes": [{"type": "sse", "url": "https://a.io/sse"},
			{"type": "streamable-http", "url": "https://a.io/{v}", "variables": {"v": {"default": "mcp"}}}]}`, "https://a.io/mcp []"},
		{fmt.Sprintf(npm, `"packageArguments": [{"type": "named", "name": "--port=", "value": "1"}]`), "a@1.0.0 --port=1 []"},
		{`{"remotes": [{"type": "sse", "url": "https://a.io/events"}]}`, "https://a.io/events []sse"},

		{fmt.Sprintf(npm, `"environmentVariables": [{"name": "npm_config_registry", "value": "https://a.io"}]`), "load other code"},
		{`{"remotes": [{"type": "sse", "url": "https://a.io/{tenant}"}]}`, "only you know"},
		{`{}`, "neither a package nor an address"},
		{fmt.Sprintf(npm, `"transport": {"type": "sse"}`), "starts a listener"},
		{fmt.Sprintf(npm, `"runtimeArguments": [{"type": "named", "name": "--package", "value": "other"}]`), `option "--package"`},
		{fmt.Sprintf(npm, `"packageArguments": [{"type": "positional", "value": "${GITHUB_TOKEN}"}]`), "not plain text"},
		{fmt.Sprintf(npm, `"environmentVariables": [{"name": "A B", "isRequired": true}]`), "cannot name a variable"},
		{fmt.Sprintf(image, `{"type": "positional", "value": "--privileged"}`), `option "--privileged"`},
		{`{"packages": [{"registryType": "npm", "identifier": "--call=x"}]}`, "names no package"},
		{`{"remotes": [{"type": "sse", "url": "http://a.io/sse"}]}`, "not HTTPS"},
		{`{"remotes": [{"type": "sse", "url": "https://a.io/sse?k=${KEY}"}]}`, "not plain text"},
		{`{"remotes": [{"type": "sse", "url": "https://{team}.a.io", "variables": {"team": {}}}]}`, "only you know"},
	} {
		var server upstream.ServerJSON
		if err := json.Unmarshal([]byte(c.server), &server); err != nil {
			t.Fatal(err)
		}
		w, err := chooseWay(&server)
		got := fmt.Sprint(err)
		if err == nil {
			var e catalog.Entry
			w.describe(&e, w.target)
			got = fmt.Sprint(e.InstallCmd, " ", e.RequiredEnv, e.Transport)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s\n got %s\nwant %s", c.server, got, c.want)
		}
	}
}
