package advisory

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func decode(t testing.TB, text string) (r Record) {
	t.Helper()
	hosttest.Must(t, json.Unmarshal([]byte(text), &r))
	return r
}

func TestARecordsVersions(t *testing.T) {
	for _, c := range []struct{ id, affected, yes, no, unclear string }{
		{"GHSA-1", `"ranges":[{"events":[{"fixed":"2.0"},{"introduced":"0"},{"introduced":"3.0"}]}]`, "0.0.1a1 1.10 3.0.0 9", "2.0.0 2.9", ""},
		{"GHSA-2", `"ranges":[{"events":[{"introduced":"1.0"},{"last_affected":"1.2"}]}]`, "1.0 1.2.0", "0.9 1.2.post1", ""},
		{"GHSA-3", `"ranges":[{"events":[{"introduced":"1.0"},{"limit":"2.0"},{"introduced":"3"}]}]`, "1.5", "2.0 3.1", ""},
		{"GHSA-4", `"versions":["5.0"],"ranges":[{"type":"GIT","events":[{"introduced":"0"}]}]`, "5.0.0", "1.0", ""},
		{"GHSA-5", `"ranges":[{"events":[{"last_affected":"1.0"},{"introduced":"1.0"}]}]`, "1.0", "0.9 1.1", ""},
		{"GHSA-6", `"ranges":[{"events":[{"introduced":"1"},{"introduced":"2"},{"fixed":"2"},{"fixed":"3"}]}]`, "1 2 2.5", "3", ""},
		{"GHSA-7", `"ranges":[{"events":[{"introduced":"1","fixed":"2"}]}]`, "1.5", "2", ""},
		{"GHSA-8", `"ranges":[{"events":[{"introduced":"1"},{"fixed":"soon"}]}]`, "1 9", "0.9", `"soon", which is no version`},
		{"GHSA-9", `"versions":["1.0"],"ranges":[{"events":[{"introduced":"1"},{"fixed":"soon"}]}]`, "1", "9", ""},
		{"GHSA-10", `"ranges":[{"events":[{"fixed":"2"}]}]`, "1", "2", `no "introduced"`},
		{"GHSA-11", `"ranges":[{"events":[{"introduced":"1"},{"fix":"2"}]}]`, "1 2", "", "none of introduced"},
		{"MAL-1", `"versions":["2.1.1"],"ranges":[{"events":[{"introduced":"0"}]}]`, "2.1.0 2.1.1 2.1.2", "", ""},
		{"MAL-2", `"versions":["2.1.1"]`, "2.1.1", "2.1.2", ""},
		{"MAL-3", `"versions":[]`, "1.0", "", "neither"},
	} {
		all, unclear := decode(t, `{"id":"`+c.id+`","affected":[{"package":{"ecosystem":"PyPI","name":"A_b"},`+c.affected+`},
			{"package":{"ecosystem":"npm","name":"a-b"},"ranges":[{"events":[{"introduced":"0"}]}]},
			{"package":{"ecosystem":"Go","name":"a-b"}}]}`).advisories()
		if len(all) != 2 || all[0].Package != "a-b" || (unclear == nil) != (c.unclear == "") || unclear != nil && !strings.Contains(unclear.Error(), c.unclear) {
			t.Fatalf("%s: %+v, %v", c.id, all, unclear)
		}
		for want, versions := range map[bool]string{true: c.yes, false: c.no} {
			for _, version := range strings.Fields(versions) {
				if all[0].Affects(version) != want {
					t.Errorf("%s affects %s: want %t", c.id, version, want)
				}
			}
		}
	}
}

func TestSeverity(t *testing.T) {
	for vectors, want := range map[string]string{
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H": "critical",
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:R/S:C/C:H/I:H/A:H": "critical",
		"CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N": "medium",
		"CVSS:3.1/AV:L/AC:L/PR:L/UI:N/S:U/C:H/I:H/A:H": "high",
		"CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N": "low",
		"CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N": "low",
		"CVSS:3.1/AV:N": "",
		"CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N":                                              "critical",
		"CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N/E:X/CR:X/IR:X/AR:X/MAV:X/S:X/AU:X/U:X":        "critical",
		"CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:L/VI:N/VA:N/SC:N/SI:N/SA:N":                                              "medium",
		"CVSS:3.1/AV:N/AC:H/PR:N/UI:N/S:U/C:L/I:N/A:N CVSS:4.0/AV:L/AC:L/AT:N/PR:L/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N": "high",
	} {
		var scores []score
		for _, vector := range strings.Fields(vectors) {
			scores = append(scores, score{vector})
		}
		if whole, own := (Record{Scores: scores}).severity(Affected{}), (Record{}).severity(Affected{Scores: scores}); whole != want || own != want {
			t.Errorf("%s: %q, and as a package's own %q", vectors, whole, own)
		}
	}
}
