package verify

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/upstream"
)

// Subject is one thing to verify.
type Subject struct {
	// Label names it in the result.
	Label string
	// SourceURL is the repository that the package should declare. The default is the catalog's.
	SourceURL string
	// UsedBy names the entries that launch it, for the report.
	UsedBy []string

	target target.Target
	// entry is set where the subject was named as a catalog entry.
	entry *catalog.Entry
	// origins are the registries that its command line or entry chooses.
	origins []launch.Variable
	// launcher is zero where no command line names it.
	launcher upstream.Launcher
	// skip is why it cannot be verified, or "". unknown is set where it cannot even be said what would run.
	skip    string
	unknown bool
	// denied holds the policy's violations by the entries that launch it.
	denied []rule.Finding
}

const (
	hosted       = "a hosted server has no package to check"
	fromVariable = "a variable decides what runs; name the package and version to check it"
)

func hasVariable(text string) bool { return strings.Contains(text, "$") || secret.HasReference(text) }

// Named is the subject that a target names. It fails for a name that the catalog lacks.
func Named(c *catalog.Catalog, t target.Target) (Subject, error) {
	switch t.Kind {
	case target.Catalog:
		e, err := c.Get(t.Name)
		return OfEntry(e), err
	case target.URL:
		return Subject{Label: t.Name, target: t, skip: hosted}, nil
	}
	return OfTarget(t), nil
}

// OfTarget is a package or an image.
func OfTarget(t target.Target) Subject { return Subject{Label: t.String(), target: t} }

// OfEntry is a catalog entry, at the version that it pins.
func OfEntry(e catalog.Entry) Subject {
	t, err := e.Target()
	switch {
	case err != nil:
		return skipped(e.Name, err.Error())
	case t.Kind == target.URL:
		return Subject{Label: e.Name, target: t, skip: hosted}
	case !strings.Contains(e.InstallCmd, t.Digest):
		// A digest that the command does not use pins nothing: it is a stored hash, to compare with the tag's.
		t.Digest = ""
	}
	return Subject{Label: e.Name, SourceURL: e.SourceURL, target: t, entry: &e, origins: originsOf(t, e.Launch(), nil)}.By(e.Launch())
}

// OfPackage is a package that a command line downloads. Its version may be a range or a tag.
func OfPackage(p launch.Package) Subject {
	t, err := target.OfPackage(p)
	switch {
	case err != nil && hasVariable(p.Spec):
		return skipped(p.Ecosystem+":"+p.Name, fromVariable)
	case err != nil:
		return skipped(p.Ecosystem+":"+p.Name, err.Error())
	}
	return OfTarget(t)
}

// skipped is something that cannot be verified, and why.
func skipped(label, reason string) Subject { return Subject{Label: label, skip: reason} }
