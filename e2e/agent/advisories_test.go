package agent_test

import (
	"strings"
	"testing"
)

func TestARunningServerKnowsWhatItsVerifyHasLearnt(t *testing.T) {
	m, fakes := busyMachine(t)
	fakes.OSV.Add(`{"id": "MAL-2026-9001", "affected": [{"package": {"ecosystem": "npm", "name": "acme-notes"}, "versions": ["1.0.0"]}]}`, "npm/acme-notes@1.0.0")
	a := connect(t, m)
	before := a.call("scan", object{}, false)
	a.call("verify", object{"targets": []string{"npm:acme-notes"}}, false)
	if after := a.call("scan", object{}, false); strings.Contains(before, "known-malicious") || !strings.Contains(after, "known-malicious") {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}
