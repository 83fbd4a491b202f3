package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// repinnable gives the package if a registry can supply its version and the entry has a place to write it.
func repinnable(s *inventory.Server, pkg launch.Package) *launch.Package {
	word := s.Word(pkg.Arg)
	fromRegistry := pkg.Ecosystem == launch.NPM || pkg.Ecosystem == launch.PyPI || pkg.Ecosystem == launch.OCI
	if !fromRegistry || !strings.Contains(word.Node.Text, pkg.Spec) || secret.HasReference(pkg.Spec) || imitated(pkg) != "" {
		return nil
	}
	if _, isDeadEnd := deadEnd(pkg); isDeadEnd {
		return nil
	}
	// Another registry may hold another package under that name.
	if namesRegistry(s.Launch) {
		return nil
	}
	return &pkg
}

func namesRegistry(l launch.Launch) bool {
	return slices.ContainsFunc(l.Options, func(option string) bool {
		return strings.Contains(option, "registry") || strings.Contains(option, "index")
	})
}

// swapForReference replaces a literal secret, but only with a variable that holds that very value or its successor, and
// only for a client that is sure to get the variable: anything else would break the server.
func swapForReference(facts *Facts, s *inventory.Server, value client.Value, literal string) (edits []document.Edit, successor string) {
	if !s.Client.InTerminal || value.Node.Text != value.Text || value.Role == client.Other || value.Role == client.Helper {
		return nil, ""
	}
	_, credential, _ := strings.Cut(value.Text, " ")
	for _, part := range []string{credential, literal, value.Text} {
		if part == credential && part != literal && (value.Role != client.Header || !strings.EqualFold(value.Name, "Authorization")) {
			continue
		}
		variables := s.Dialect().Variables
		edits = referTo(s, value, part, variableHolding(facts.Machine, part, variables.Visible(value.Name), variables.Private))
		if edits != nil {
			return edits, ""
		}
	}
	for _, l := range literalsOfValue(s, value) {
		if strings.Contains(literal, l.Text()) || strings.Contains(l.Text(), literal) {
			_, part := l.Variable(s)
			successor = l.Successor(facts.Inventory, s)
			return referTo(s, value, part, successor), successor
		}
	}
	return nil, ""
}

// referTo gives the edits that take a part of a value from one of the user's variables, if the client has a way to.
func referTo(s *inventory.Server, value client.Value, part, name string) []document.Edit {
	switch variables := s.Dialect().Variables; {
	case name == "":
	case variables.Spell(name) != "" && variables.In(value.Role) && variables.Expands&client.Secrets == 0:
		return s.Rewrite(value, strings.Replace(value.Text, part, variables.Spell(name), 1))
	case value.Text == "Bearer "+part || value.Text == part && !strings.HasPrefix(part, "Bearer "):
		return s.ForwardInstead(value, name)
	}
	return nil
}

// variableHolding finds a variable with that value: the preferred one, or else one that is named as a secret and is not private.
func variableHolding(m host.Machine, value, preferred string, private []string) string {
	if value == "" {
		return ""
	}
	if m.Getenv(preferred) == value {
		return preferred
	}
	for _, pair := range m.Environ {
		name, _, _ := strings.Cut(pair, "=")
		if m.Getenv(name) == value && !slices.Contains(private, name) && (secret.SensitiveName(name) || len(secret.Find(value)) > 0) {
			return name
		}
	}
	return ""
}
