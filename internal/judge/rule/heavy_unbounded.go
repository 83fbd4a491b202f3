package rule

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var heavyUnbounded = Rule{
	ID: "heavy-unbounded", Severity: Medium,
	Summary: "offers many tools, and nothing limits them",
	Fires:   "A server with 15 or more tools by the catalog's count, and no filter in the entry or its client.",
	Quiet:   "An entry that sets the server's own filter or the client's, and servers whose tools were never counted.",
	Why:     "Every tool's definition takes context, and more tools make the model's choice worse.",
	Advice:  "Set the filter that the finding names, or keep the server to the projects that need it.",
	entry: ifCatalogued(func(_ *Facts, s *inventory.Server, e catalog.Entry) []Finding {
		if e.Tools == nil || *e.Tools < catalog.HeavyTools || s.Filter.Limits() || setsFilter(s.Merged(), e.Toolsets) {
			return nil
		}
		message := fmt.Sprintf("it offers %d tools, and no filter limits them", *e.Tools)
		if e.Tokens != nil {
			message = fmt.Sprintf("it offers %d tools in %d tokens, and no filter limits them", *e.Tools, *e.Tokens)
		}
		remedy := "it has no filter of its own: limit its tools in the client, or keep it to the projects that need it"
		if kind, name := e.Toolsets.Parse(); name != "" {
			remedy = fmt.Sprintf("limit them with the server's %s %s", kind, name)
		}
		return []Finding{{Message: message, Remedy: remedy}}
	}),
}

// setsFilter reports whether an entry uses the server's own filter, for something other than "all".
func setsFilter(s *inventory.Server, filter catalog.Filter) bool {
	limits := func(value string) bool { return value != "" && value != "all" }
	given := func(role client.Role, name string) bool {
		return slices.ContainsFunc(s.Values, func(v client.Value) bool {
			return v.Role == role && strings.EqualFold(v.Name, name) && (limits(v.Text) || v.From != "")
		})
	}
	switch kind, name := filter.Parse(); kind {
	case catalog.FilterFlag:
		args := s.Launch.Args
		for i, arg := range args {
			if value, joined := strings.CutPrefix(arg, name+"="); joined && limits(value) || arg == name && (i+1 == len(args) || limits(args[i+1])) {
				return true
			}
		}
	case catalog.FilterVariable:
		// A container sees only the variables that its command line passes on.
		return s.Launch.Container == nil && given(client.Env, name) ||
			slices.ContainsFunc(s.Launch.Env, func(v launch.Variable) bool { return v.Name == name && (limits(v.Value) || v.Forwarded) })
	case catalog.FilterHeader:
		// A bridge takes its headers as arguments.
		return given(client.Header, name) ||
			slices.ContainsFunc(s.Args, func(arg string) bool { return strings.Contains(strings.ToLower(arg), strings.ToLower(name)+":") })
	case catalog.FilterParameter:
		address, err := url.Parse(s.Endpoint())
		return err == nil && limits(address.Query().Get(name))
	}
	return false
}
