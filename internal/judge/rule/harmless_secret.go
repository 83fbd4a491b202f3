package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// excuse says why a secret in a value gives nothing away, or gives "".
func excuse(s *inventory.Server, value client.Value, name, literal string) string {
	hosts, names := hostsIn(value.Text), usersBeside(value.Text, literal)
	if len(hosts) == 0 {
		for _, other := range s.Values {
			if other.Role == client.Argument {
				continue
			}
			hosts = append(hosts, hostsIn(other.Name+"="+other.Text)...)
			if strings.Contains(strings.ToLower(other.Name), "user") {
				names = append(names, other.Text)
			}
		}
		hosts = append(hosts, hostsIn(strings.Join(s.Args, " "))...)
	}
	return excuseAmong(hosts, names, name, literal)
}

// excuseAmong is excuse for a secret that goes to those hosts, beside the names of those users.
func excuseAmong(hosts, users []string, name, literal string) string {
	if secret.Publishable(name, strings.TrimPrefix(literal, "Bearer ")) {
		return "it is public by design"
	}
	if len(hosts) > 0 && !slices.ContainsFunc(hosts, func(host string) bool { return !isOnThisMachine(host) }) && secret.Stock(literal, users...) {
		return "it is a demo login for this machine"
	}
	return ""
}

// excuseForAll is excuse for a literal that may hold several secrets, as a connection string does.
func excuseForAll(s *inventory.Server, value client.Value, name, literal string) string {
	reason := excuse(s, value, name, literal)
	for _, inner := range secret.InlineInText(literal) {
		reason = excuse(s, value, inner.Name, inner.Value)
		if reason == "" {
			break
		}
	}
	return reason
}

// usersBeside gives the user that a password belongs to in a URL.
func usersBeside(text, password string) []string {
	before, _, found := strings.Cut(text, ":"+password+"@")
	if !found {
		return nil
	}
	return []string{before[strings.LastIndexAny(before, "/= ")+1:]}
}

// excused lowers a finding about a secret that gives nothing away. Nothing needs rotating, and fix leaves it alone.
func excused(f Finding, reason, instead string) Finding {
	f.Severity, f.Edits = Low, nil
	f.Message += ", but " + reason
	f.Remedy = "leave it, or " + instead
	return f
}
