package policy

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
