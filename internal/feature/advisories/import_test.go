package advisories_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
)

func record(id string, ecosystems ...string) string {
	for i, ecosystem := range ecosystems {
		ecosystems[i] = fmt.Sprintf(`{"package": {"ecosystem": %q, "name": "wren"}, "versions": ["1.0.0"]}`, ecosystem)
	}
	return fmt.Sprintf(`{"id": %q, "affected": [%s]}`+"\n", id, strings.Join(ecosystems, ", "))
}

func TestNoEcosystemIsPassedOverUnsaid(t *testing.T) {
	m := hosttest.New(t)
	update := func(records string) clitest.Result {
		return clitest.Run(t, m, "advisories", "update", "--from", hosttest.Write(t, m, "own.jsonl", records))
	}
	for given, meant := range map[string]string{"nmp": "npm", "Node.js": "npm", "pip": "PyPI", "PyPy": "PyPI", "docker": "OCI"} {
		update(record("ACME-1", "npm")+record("ACME-2", "npm", given)).
			Expect(t, 2, fmt.Sprintf("line 2: ACME-2: %q is no ecosystem; write %q", given, meant), "nothing was stored")
	}
	update(record("ACME-1", "NPM", "Maven")+record("ACME-2", "rpm")+record("ACME-3", " pypi ")).
		Expect(t, 0, "2 added, 1 of other ecosystems", `2 records with a package that is left out, as only npm, PyPI and OCI are read, such as "Maven" in ACME-1`)
	if text := update(record("GHSA-1", "Go", "opam", "Pub", "Hex")).Expect(t, 0, "1 of other ecosystems").Stdout; strings.Contains(text, "left out") {
		t.Errorf("OSV's own ecosystems need no note:\n%s", text)
	}
}
