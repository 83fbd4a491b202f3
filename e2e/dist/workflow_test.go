package dist

import (
	"os"
	"path/filepath"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestWorkflowsPassActionlint(t *testing.T) {
	actionlint := harness.Need(t, "actionlint", "make ci-tools")
	m := hosttest.New(t)
	hosttest.Write(t, m, ".git/HEAD", "")
	if err := os.CopyFS(hosttest.Path(m, ".github"), os.DirFS(filepath.Join(hosttest.Repository(t), ".github"))); err != nil {
		t.Fatal(err)
	}
	succeed(t, m, actionlint, ".github/workflows/ci.yml", ".github/workflows/release.yml")
}

// publish runs the release workflow's own step against a new registry.
func publish(t *testing.T, out, version string) *harness.Verdaccio {
	t.Helper()
	harness.Need(t, "npm", "apt-get install npm")
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	if err := yaml.Unmarshal([]byte(read(t, hosttest.Repository(t), ".github/workflows/release.yml")), &workflow); err != nil {
		t.Fatal(err)
	}
	steps := workflow.Jobs["npm"].Steps

	registry := harness.StartVerdaccio(t)
	m := registry.Attach(hosttest.New(t))
	m.WorkDir = filepath.Join(out, "npm")
	m.Environ = append(m.Environ, "NPM_TOKEN=test", "GITHUB_REF_NAME=v"+version)
	succeed(t, m, "bash", "-e", "-c", steps[len(steps)-1].Run)
	return registry
}
