package teams

import (
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// Every planted secret holds this.
const planted = "Zq7Kx2Vw9"

var token = "ghp" + "_" + strings.Repeat(planted, 4)

// leaks runs the command in every format and for a terminal, and fails where the output holds any of the texts.
func leaks(t *testing.T, m host.Machine, args []string, texts ...string) {
	t.Helper()
	for _, format := range append(formats, "--verbose", "--strict") {
		result := harness.Run(t, m, append(args, format)...)
		if result.Exit != 1 || !strings.Contains(strings.ReplaceAll(result.Stdout, `\`, ""), "****") {
			t.Errorf("%q %s: exit %d, or nothing is masked\n%s", args, format, result.Exit, result.Stderr)
		}
		output := strings.ToLower(result.Stdout + result.Stderr)
		for _, text := range texts {
			if at := strings.Index(output, strings.ToLower(text)); at >= 0 {
				t.Errorf("%q %s shows %q", args, format, output[max(at-100, 0):at+len(text)])
			}
		}
	}
}

func TestPlantedSecretsReachNoFormat(t *testing.T) {
	m := hosttest.New(t)
	for _, file := range []string{"~/.cursor/mcp.json", ".mcp.json"} {
		writeServers(t, m, file, object{
			"env":     object{"command": "node", "args": []string{"s.js", planted + "a"}, "env": object{"API_KEY": planted + "a", "PLAIN": planted}},
			"flag":    command("npx", "a", "--api-key", planted+"b", "--token="+token, file),
			"dsn":     command("uvx", "b", "postgres://app:"+planted+"@db.example.com/x"),
			"docker":  command("docker", "run", "-i", "-e", "PASSWORD="+planted, "c"),
			"git":     command("uvx", "--index-url", "https://me:"+planted+"@index.example.com", "--from", "git+https://"+token+"@example.com/a/b", "b"),
			"script":  command("sh", "-c", "API_TOKEN="+planted+"c npx d && curl -H 'Authorization: Bearer "+planted+"d' x"),
			"unsplit": command("server --password " + planted + "e"),
			"program": command("/opt/" + token + "/server"),
			"bridge":  command("npx", "mcp-remote", "https://example.com/sse?api_key="+planted, "--header", "X-Api-Key: "+planted),
			"remote":  object{"type": "http", "url": "http://me:" + planted + "@example.com/" + token, "headers": object{"X-Team": planted}},
			"host":    object{"type": "http", "url": "https://" + token + ".example.com"},
			token:     command("npx", "e@"+token),
		})
	}
	hosttest.Write(t, m, ".codex/config.toml", "key = "+token)
	hosttest.Write(t, m, "policy.toml", "[allow]\n[[ignore]]\nrule = 'unpinned-package'\nreason = 'see "+token+"'")
	leaks(t, m, []string{"scan", "--policy", "policy.toml", "--machine", token}, planted)
	leaks(t, m, []string{"scan", "--recursive", "--catalog"}, planted)
	hosttest.Write(t, m, "report.json", run(t, m, "export"))
	leaks(t, m, []string{"merge", "report.json", "--policy", "policy.toml"}, planted)
}

// tamper adds to every text of a report, apart from those without which it is refused.
func tamper(value any, addition string) any {
	switch v := value.(type) {
	case string:
		return v + addition
	case []any:
		for i := range v {
			v[i] = tamper(v[i], addition)
		}
	case object:
		for key := range v {
			if key != "schema" && key != "generated_at" && key != "as_of" && key != "severity" {
				v[key] = tamper(v[key], addition)
			}
		}
		v["value"] = planted
	}
	return value
}

func TestAForeignReportIsOutsideText(t *testing.T) {
	m := varied(t)
	for i, text := range everyWay(t, m, "--json") {
		name := []string{"a.json", "b.json", "c.json"}[i]
		hosttest.Write(t, m, "r/"+name, encode(t, tamper(decode[any](t, text), " "+token+" \x1b[2J\u202e\n# injected")))
	}
	hosttest.Write(t, m, "policy.toml", "[allow]")
	leaks(t, m, []string{"merge", "r", "--policy", "policy.toml"}, planted, "\x1b", "\u202e", "\n# injected")

	hosttest.Write(t, m, "markup.json", encode(t, tamper(decode[any](t, run(t, m, "export")), `"><img src=x>`)))
	for _, format := range []string{"--html", "--md"} {
		if text := run(t, m, "merge", "markup.json", format); strings.Contains(text, "<img") || !strings.Contains(text, "&lt;img") {
			t.Errorf("%s does not escape markup", format)
		}
	}
}
