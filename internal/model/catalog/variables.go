package catalog

import (
	"slices"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// VariablesOf lists the variables that, by the embedded catalog, a package reads.
func VariablesOf(pkg launch.Package) []string { return slices.Clone(variables()[pkg.Key()]) }

// OwnKey names the variable that holds a server's own value for one that the application reads too.
func OwnKey(name string) string { return "MCP_" + name }

var variables = sync.OnceValue(func() map[string][]string {
	byPackage := map[string][]string{}
	entries, _ := builtIn()
	for _, e := range entries {
		byPackage[launch.Package{Ecosystem: e.Ecosystem, Name: e.Package}.Key()] = slices.Concat(e.RequiredEnv, e.OptionalEnv)
	}
	return byPackage
})
