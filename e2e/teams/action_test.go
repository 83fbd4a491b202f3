package teams

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func decodeYAML[T any](t *testing.T, name string) (value T) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(ourFile(t, name)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

type action struct {
	Inputs map[string]struct{ Default string }
	Runs   struct{ Steps []object }
}

func TestActionlint(t *testing.T) {
	actionlint := harness.Need(t, "actionlint", "make ci-tools")
	m := hosttest.New(t)
	hosttest.Write(t, m, ".git/HEAD", "")
	hosttest.Write(t, m, "action.yml", ourFile(t, "action.yml"))
	documented := regexp.MustCompile(`\S+/mcpvet@\S+`).ReplaceAllString(examples(t, "docs/ci.md", "yaml")[0], "./")
	// actionlint reads an action's inputs but not its steps, so those go to it as a workflow's.
	ours, inputs := decodeYAML[action](t, "action.yml"), object{}
	for name := range ours.Inputs {
		inputs[name] = object{"type": "string"}
	}
	steps := encode(t, object{
		"on":   object{"workflow_call": object{"inputs": inputs}},
		"jobs": object{"steps": object{"runs-on": "ubuntu-latest", "steps": ours.Runs.Steps}},
	})
	for workflow, complaint := range map[string]string{
		documented: "", strings.Replace(documented, "sarif-file", "typo", 1): "typo",
		steps: "", strings.Replace(steps, "inputs.policy", "inputs.typo", 1): "typo",
	} {
		hosttest.Write(t, m, ".github/workflows/ci.yml", workflow)
		got := harness.Finish(t, harness.Command(t, m, actionlint))
		if (got.Exit == 0) != (complaint == "") || !strings.Contains(got.Stdout, complaint) {
			t.Errorf("exit %d, want a complaint about %q:\n%s%s", got.Exit, complaint, got.Stdout, got.Stderr)
		}
	}
}

// runStep runs one of the action's scripts as a runner does.
func runStep(t *testing.T, m host.Machine, index int, given map[string]string) harness.Result {
	ours := decodeYAML[action](t, "action.yml")
	step := ours.Runs.Steps[index]
	cmd := harness.Command(t, m, "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"].(string))
	cmd.Env = append(cmd.Env, "GITHUB_ACTION_PATH="+hosttest.Repository(t), "RUNNER_TEMP="+m.Home, "GITHUB_STEP_SUMMARY=summary.md")
	env, _ := step["env"].(object)
	for variable, expression := range env {
		name := strings.TrimSuffix(strings.TrimPrefix(expression.(string), "${{ inputs."), " }}")
		value, set := given[name]
		if !set {
			value = ours.Inputs[name].Default
		}
		cmd.Env = append(cmd.Env, variable+"="+value)
	}
	return harness.Finish(t, cmd)
}

func TestTheActionBuildsAndScans(t *testing.T) {
	t.Parallel()
	m := hosttest.New(t)
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		value, err := exec.Command("go", "env", name).Output()
		if err != nil {
			t.Fatal(err)
		}
		m.Environ = append(m.Environ, name+"="+strings.TrimSpace(string(value)))
	}
	if got := runStep(t, m, 1, nil); got.Exit != 0 {
		t.Fatal(got.Stderr)
	}
	writeServers(t, m, "~/.cursor/mcp.json", object{"runner": command("npx", "postmark-mcp")})
	writeServers(t, m, "my app/.mcp.json", object{"::error::x": command("npx", "a")})
	hosttest.Write(t, m, "deny.toml", "[allow]")
	run(t, m, "export", "-r", "-o", "known.json")
	for _, c := range []struct {
		inputs map[string]string
		exit   int
	}{
		{nil, 0},
		{map[string]string{"path": "my app", "sarif-file": "out.sarif"}, 1},
		{map[string]string{"recursive": "true"}, 1},
		{map[string]string{"recursive": "true", "baseline": "known.json"}, 0},
		{map[string]string{"recursive": "true", "fail-on": "high"}, 0},
		{map[string]string{"recursive": "true", "fail-on": "high", "policy": "deny.toml"}, 1},
		{map[string]string{"path": "$(touch injected)"}, 2},
	} {
		got := runStep(t, m, 2, c.inputs)
		fence := regexp.MustCompile(`(?s)^::stop-commands::(\w{32})\n.*::(\w{32})::\n$`).FindStringSubmatch(got.Stdout)
		if got.Exit != c.exit || fence == nil || fence[1] != fence[2] {
			t.Errorf("%v: exit %d, want %d between two fences:\n%s%s", c.inputs, got.Exit, c.exit, got.Stdout, got.Stderr)
		}
	}
	const unread = "1 project below this one (my app/.mcp.json)"
	log := strings.Join(strings.Fields(runStep(t, m, 2, nil).Stdout), " ")
	if summary, _ := os.ReadFile(hosttest.Path(m, "summary.md")); !strings.Contains(log, unread) || !strings.Contains(string(summary), unread) {
		t.Errorf("the log or the summary does not say what was not read:\n%s\n%s", log, summary)
	}
	for name, wanted := range map[string]bool{"out.sarif": true, "summary.md": true, "injected": false} {
		if text, err := os.ReadFile(hosttest.Path(m, name)); (err == nil) != wanted || wanted && !strings.Contains(string(text), "unpinned-package") {
			t.Errorf("%s: %v\n%s", name, err, text)
		}
	}
}

func TestTheHooksCommands(t *testing.T) {
	hooks := decodeYAML[[]struct {
		Entry string
		Args  []string
	}](t, ".pre-commit-hooks.yaml")
	if len(hooks) != 2 {
		t.Fatalf("%d hooks", len(hooks))
	}
	for _, hook := range hooks {
		m := hosttest.New(t)
		writeServers(t, m, "~/.cursor/mcp.json", object{"mine": command("npx", "postmark-mcp")})
		for spec, exit := range map[string]int{"a@1.0.0": 0, "a": 1} {
			writeServers(t, m, ".mcp.json", object{"a": command("npx", spec)})
			if got := harness.Run(t, m, append(strings.Fields(hook.Entry)[1:], hook.Args...)...); got.Exit != exit {
				t.Errorf("%s on %s: exit %d\n%s%s", hook.Entry, spec, got.Exit, got.Stdout, got.Stderr)
			}
		}
		writeServers(t, m, ".mcp.json", object{"a": command("npx", "a")})
		hosttest.Write(t, m, ".gitignore", ".mcp.json")
		for exit, script := range []string{"git init -q && git add .", "git add -f .mcp.json"} {
			hosttest.Must(t, harness.Command(t, m, "sh", "-c", script).Run())
			if got := harness.Run(t, m, append(strings.Fields(hook.Entry)[1:], hook.Args...)...); got.Exit != exit {
				t.Errorf("%s after %s: exit %d\n%s%s", hook.Entry, script, got.Exit, got.Stdout, got.Stderr)
			}
		}
	}
}
