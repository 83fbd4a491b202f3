package rule

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// hostOf works on what follows a URL's scheme. url.Parse would refuse the references that may stand in it.
func hostOf(rest string) string {
	rest = authorityOf(rest)
	if address, bracketed := strings.CutPrefix(rest, "["); bracketed {
		address, _, _ = strings.Cut(address, "]")
		return address
	}
	if _, err := netip.ParseAddr(rest); err == nil {
		return rest
	}
	name, _, _ := strings.Cut(rest, ":")
	return strings.TrimSuffix(name, ".")
}

func authorityOf(rest string) string {
	authority := host.Authority(rest)
	return authority[strings.LastIndexByte(authority, '@')+1:]
}

// withDefaults masks a text, and puts each reference's default in its place, or a zero byte where it has none.
func withDefaults(text string) string {
	return client.Replace(secret.Mask(text), func(ref client.Reference, _ string) string { return cmp.Or(ref.Default, "\x00") })
}

// hostsIn lists the hosts in a text's addresses, and those after a name such as --host, PGHOST= or Server=.
func hostsIn(text string) []string {
	var hosts []string
	words := strings.FieldsFunc(strings.ToLower(withDefaults(text)), func(r rune) bool { return strings.ContainsRune(" =;&?\"'{}", r) })
	for i, word := range words {
		_, rest, isURL := strings.Cut(word, "://")
		_, socket, isDSN := strings.Cut(word, "@tcp(")
		switch {
		case isDSN:
			rest, _, _ = strings.Cut(socket, ")")
		case isURL:
		case i > 0 && namesHost(words[i-1]):
			rest = strings.TrimPrefix(word, "tcp:")
		default:
			continue
		}
		for name := range strings.SplitSeq(authorityOf(rest), ",") {
			// SQL Server's port follows a comma.
			if strings.Trim(name, "0123456789") != "" {
				hosts = append(hosts, hostOf(name))
			}
		}
	}
	return hosts
}

func namesHost(name string) bool {
	if name == "server" || name == "source" || strings.HasSuffix(name, "_server") {
		return true
	}
	name = name[strings.LastIndexAny(name, "_-")+1:]
	return strings.HasSuffix(name, "host") && name != "localhost" || slices.Contains([]string{"h", "hosts", "hostname", "addr", "address"}, name)
}

func isOnThisMachine(name string) bool {
	if address, err := netip.ParseAddr(name); err == nil {
		return address.Unmap().IsLoopback() || address.IsUnspecified()
	}
	// The last two are how a container names the machine that it runs on.
	return name == "localhost" || strings.HasSuffix(name, ".localhost") || name == "host.docker.internal" || name == "host.containers.internal"
}

// isInternalName reports whether only a private network can resolve a name: a container's, a cluster's or an office's.
func isInternalName(name string) bool {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return slices.Contains([]string{"local", "internal", "lan", "localdomain", "svc"}, name[dot+1:]) || strings.HasSuffix(name, ".home.arpa")
	}
	// One number is an address too, and so is anything with a colon.
	return name != "" && name[0] >= 'a' && name[0] <= 'z' && !strings.ContainsAny(name, ":\x00")
}
