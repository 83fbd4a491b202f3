package client

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// ForwardInstead gives the edits that replace an env or header value with one of the user's variables, in a client
// that forwards variables by name. It gives none where the client has no way to.
func (e *Entry) ForwardInstead(value Value, variable string) []document.Edit {
	forward := e.Dialect().Forward
	var add document.Edit
	switch {
	case value.Role == Env && forward.Env != "" && variable == value.Name && !forward.FromKeyring:
		if slices.Contains(e.Node.Get(forward.Env).Strings(), variable) {
			return []document.Edit{document.Delete(e.RouteTo(value.Node))}
		}
		add = document.Append(e.Route.To(forward.Env), document.NewString(variable))
	case value.Role == Header && forward.Bearer != "" && strings.EqualFold(value.Name, "Authorization") && strings.HasPrefix(value.Text, "Bearer "):
		add = document.Set(e.Route.To(forward.Bearer), document.NewString(variable))
	case value.Role == Header && forward.Headers != "" && !strings.HasPrefix(value.Text, "Bearer "):
		add = document.Set(e.Route.To(forward.Headers, value.Name), document.NewString(variable))
	default:
		return nil
	}
	return []document.Edit{add, document.Delete(e.RouteTo(value.Node))}
}
