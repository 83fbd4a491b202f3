package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// helper fills in the shell line that makes a hosted entry's headers, with its folder and variables.
func (r *resolver) helper() {
	e, ways := r.entry, r.entry.Client.Start.Helper
	if ways == nil || e.Node.Get(ways.Key).Scalar() == "" {
		return
	}
	r.Helper, r.Dir = e.Node.Get(ways.Key).Scalar(), r.start
	if ways.Folder != nil {
		r.Dir = cmp.Or(ways.Folder(r.machine, e.Entry), r.start)
	}
	r.Own = map[string]string{}
	if ways.NameVariable != "" {
		r.Own[ways.NameVariable], r.Own[ways.URLVariable] = e.Name, r.URL
	}
	if ways.PassesKey != "" && e.Node.Get(ways.PassesKey) != nil {
		r.Path = r.Helper
	}
	for _, name := range e.Node.Get(ways.PassesKey).Strings() {
		r.Own[name] = r.machine.Getenv(name)
		r.AddVariable(name, r.Own[name])
	}
	r.Env = slices.DeleteFunc(r.environment(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return ways.KeepsSecretsFromProject && e.Scope == client.Project && secret.SensitiveName(name)
	})
}
