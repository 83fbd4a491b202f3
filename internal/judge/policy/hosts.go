package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// urls lists the server's endpoint, and any other registry or index that its launcher is told to download from.
func urls(s Subject, l launch.Launch) []string {
	var found []string
	for _, endpoint := range []string{s.URL, l.RemoteURL} {
		if endpoint != "" {
			found = append(found, endpoint)
		}
	}
	for _, option := range l.Options {
		name, value, _ := strings.Cut(option, "=")
		if strings.Contains(value, "://") && (strings.Contains(name, "registry") || strings.Contains(name, "index") || name == "--find-links") {
			found = append(found, value)
		}
	}
	return found
}

// judgeHost calls the host what.
func (p *Policy) judgeHost(to address, what string) ruling {
	const unknown, spellIt = "the policy limits hosts, and this URL does not spell out its own", "write the host in the URL, in plain letters"
	matches := func(pattern hostPattern) bool { return pattern.matches(to) }
	switch denied := slices.IndexFunc(p.deny.hosts, matches); {
	case !to.known && len(p.deny.hosts) > 0:
		return refusal(p.deny.source, unknown, spellIt)
	case denied >= 0:
		return refusal(p.deny.hosts[denied].or(p.deny.source), fmt.Sprintf("%s is denied by %q", what, p.deny.hosts[denied].text), "")
	case p.allow == nil:
		return ruling{}
	}
	switch allowed := slices.IndexFunc(p.allow.hosts, matches); {
	case allowed >= 0:
		return allowance(p.allow.hosts[allowed].source, what, p.allow.hosts[allowed].text)
	case !to.known:
		return refusal(p.allow.source, unknown, spellIt)
	}
	return refusal(p.allow.source, what+" is not among the allowed hosts", "")
}

// Host is a pattern of a hosts list. Name is in lower case and may hold *. Port is "" for any.
type Host struct{ Name, Port string }

// Hosts lists the policy's patterns. Where it is not limited, it allows every host that it does not deny.
func (p *Policy) Hosts() (allow, deny []Host, limited bool) {
	if p.allow != nil {
		allow = hostsOf(p.allow.hosts)
	}
	return allow, hostsOf(p.deny.hosts), p.allow != nil
}

func hostsOf(patterns []hostPattern) (hosts []Host) {
	for _, pattern := range patterns {
		hosts = append(hosts, Host{pattern.name, pattern.port})
	}
	return hosts
}
