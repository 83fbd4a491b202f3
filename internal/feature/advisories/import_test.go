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

func TestOSVsOtherDatabasesStopNoImport(t *testing.T) {
	m := hosttest.New(t)
	hosttest.Write(t, m, "all/npm.json", record("GHSA-1", "npm"))
	hosttest.Write(t, m, "all/others.jsonl", record("GO-2026-1", "Go")+record("RUSTSEC-2026-1", "crates.io")+record("RHSA-2026:1", "Red Hat")+
		record("ROOT-APP-NPM-1", "Root:npm")+record("openSUSE-SU-2026:1-1", "openSUSE")+record("DEBIAN-CVE-2026-1")+record("UVI-2021-1", "JavaScript"))
	run := clitest.Run(t, m, "advisories", "update", "--from", "all").Expect(t, 0, "1 added, 7 of other ecosystems", "2 records cannot be read for sure")
	if strings.Contains(run.Stdout, "left out") {
		t.Errorf("OSV's own ecosystems need no note:\n%s", run.Stdout)
	}
	hosttest.Write(t, m, "all/own.json", record("ACME-1"))
	clitest.Run(t, m, "advisories", "update", "--from", "all").Expect(t, 2, `ACME-1: it has no "affected" package`)
}
