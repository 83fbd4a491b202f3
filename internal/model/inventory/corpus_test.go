package inventory_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

type labelledFile struct {
	Dir, Path, Client, Scope string
	Servers                  []struct {
		Name, Transport, Ecosystem string
		Disabled                   bool
		Package                    *string
		Pinned                     *bool
	}
}

func corpus(t *testing.T) (dir string, files []labelledFile) {
	dir = hosttest.Shared(t, "cases/configs")
	index, err := os.ReadFile(filepath.Join(dir, "index.json"))
	if err == nil {
		err = json.Unmarshal(index, &files)
	}
	if err != nil || len(files) == 0 {
		t.Fatalf("no labels: %v", err)
	}
	return dir, files
}

func TestRealFiles(t *testing.T) {
	dir, files := corpus(t)
	for _, file := range files {
		var want []string
		for _, s := range file.Servers {
			line := fmt.Sprint(file.Client, " ", s.Name, " ", strings.Replace(s.Transport, "remote-unspecified", "http", 1), " ", !s.Disabled)
			if s.Package != nil {
				line += fmt.Sprint(" ", s.Ecosystem, " ", *s.Package, " ", *s.Pinned)
			}
			want = append(want, line)
		}
		m := hosttest.New(t)
		discovered := m
		if file.Scope == "user" {
			discovered = m.WithHome(filepath.Join(dir, file.Dir))
		} else {
			discovered.Project = filepath.Join(dir, file.Dir)
		}
		for how, inv := range map[string]*inventory.Inventory{
			"named":      inventory.Load(m, inventory.Options{Files: []string{filepath.Join(dir, file.Dir, file.Path)}}),
			"discovered": inventory.Load(discovered, inventory.Options{ProjectOnly: file.Scope != "user"}),
		} {
			var got []string
			for _, s := range inv.Servers {
				line := fmt.Sprint(s.Client.ID, " ", s.Name, " ", s.Transport, " ", s.Enabled())
				if pkg := s.Launch.Package; pkg != nil {
					line += fmt.Sprint(" ", pkg.Ecosystem, " ", pkg.Name, " ", s.Launch.Pinned)
				}
				got = append(got, line)
			}
			if len(inv.Files) != 1 || !slices.Equal(got, want) {
				t.Errorf("%s, %s:\n got %q\nwant %q", file.Dir, how, got, want)
			}
		}
	}
}

func TestOneRealProjectInSixClientsHasNoDrift(t *testing.T) {
	dir, files := corpus(t)
	m := hosttest.New(t)
	for _, file := range files {
		if slices.Contains([]string{"018", "026", "040", "047", "056", "086"}, file.Dir) {
			content, err := os.ReadFile(filepath.Join(dir, file.Dir, file.Path))
			if err != nil {
				t.Fatal(err)
			}
			hosttest.Write(t, m, file.Path, string(content))
		}
	}
	inv := inventory.Load(m, inventory.Options{})
	if len(inv.Servers) != 30 {
		t.Fatalf("found %d entries, want 30", len(inv.Servers))
	}
	for _, finding := range rule.Scan(&rule.Facts{Inventory: inv}) {
		if finding.Rule.ID == "config-drift" {
			t.Errorf("%s: %s", finding.Name, finding.Message)
		}
	}
}
