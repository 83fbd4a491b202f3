package advisory

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// successors holds the reference servers in modelcontextprotocol/servers-archived, each with the catalog entry
// that takes its place, or "" where the catalog has none.
var successors = map[string]string{
	"aws-kb-retrieval": "", "brave-search": "brave-search", "everart": "", "gdrive": "google-workspace", "github": "github",
	"gitlab": "gitlab-remote", "google-maps": "", "postgres": "postgres-mcp", "puppeteer": "playwright", "redis": "redis",
	"sentry": "sentry-remote", "slack": "slack-remote", "sqlite": "dbhub",
}

// Archived reports whether a package is a reference server that gets no more releases, and names its successor.
func Archived(pkg launch.Package) (successor string, archived bool) {
	prefix := "@modelcontextprotocol/server-"
	name := launch.CanonicalName(pkg.Ecosystem, pkg.Name)
	switch {
	case pkg.Ecosystem == launch.PyPI && (name == "mcp-server-sqlite" || name == "mcp-server-sentry"):
		prefix = "mcp-server-"
	case pkg.Ecosystem == launch.OCI && name != "mcp/brave-search" && name != "mcp/redis" && name != "mcp/sentry":
		// The vendors' own servers may stand behind those three images.
		prefix = "mcp/"
	case pkg.Ecosystem != launch.NPM:
		return "", false
	}
	base, isReference := strings.CutPrefix(name, prefix)
	successor, listed := successors[base]
	if !isReference || !listed {
		return "", false
	}
	return successor, true
}
