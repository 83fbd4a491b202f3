package launch

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestLaunchesFile(t *testing.T) {
	data, err := os.ReadFile("testdata/launches.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Command, Ecosystem, Package, Version, Note string
		Args                                       []string
		Pinned                                     bool
		RemoteURL                                  string `json:"remote_url"`
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, %v", len(cases), err)
	}
	for _, want := range cases {
		got := Parse(want.Command, want.Args)
		p := Package{Ecosystem: "local"}
		if got.Package != nil {
			p = *got.Package
			if holder := append([]string{want.Command}, want.Args...)[p.Arg+1]; !strings.Contains(holder, p.Spec) {
				t.Errorf("%s %q: spec %q is not in argument %d", want.Command, want.Args, p.Spec, p.Arg)
			}
		}
		if p.Ecosystem != want.Ecosystem || p.Name != want.Package || p.Version != want.Version || got.Pinned != want.Pinned || got.RemoteURL != want.RemoteURL {
			t.Errorf("%s %q (%s)\ngot %+v, pinned %v, remote %q", want.Command, want.Args, want.Note, p, got.Pinned, got.RemoteURL)
		}
		if len(got.Dangers)+len(got.StrayOperators) > 0 {
			t.Errorf("%s %q: false alarm %q %q", want.Command, want.Args, got.Dangers, got.StrayOperators)
		}
	}
}
