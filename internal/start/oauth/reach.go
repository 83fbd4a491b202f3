package oauth

import (
	"net/netip"
	"slices"
	"strings"
)

// A reach says how far inside an address lies. A server may send us no further in than it lies itself.
type reach int

// The values are stored.
const (
	public reach = iota
	private
	loopback
	// forbidden takes in the addresses where clouds hand out credentials.
	forbidden
)

// IsPublic reports whether an address lies outside this machine, its networks and its cloud.
func IsPublic(address netip.Addr) bool { return reachOf(address) == public }

func reachOf(address netip.Addr) reach {
	address = embedded(address.WithZone("").Unmap())
	switch {
	case address.IsLoopback():
		return loopback
	case !address.IsGlobalUnicast(), isIn(address, "0.0.0.0/8", "100.100.100.200/32", "168.63.129.16/32", "192.0.0.0/24", "fd00:ec2::/32"):
		return forbidden
	case address.IsPrivate(), isIn(address, "100.64.0.0/10", "198.18.0.0/15", "240.0.0.0/4", "fec0::/10", "64:ff9b:1::/48", "2001::/32", "::/64"):
		return private
	}
	return public
}

// embedded gives the IPv4 address that a NAT64 or 6to4 one leads to.
func embedded(address netip.Addr) netip.Addr {
	bytes := address.As16()
	switch {
	case isIn(address, "64:ff9b::/96"):
		return netip.AddrFrom4([4]byte(bytes[12:]))
	case isIn(address, "2002::/16"):
		return netip.AddrFrom4([4]byte(bytes[2:6]))
	}
	return address
}

func isIn(address netip.Addr, ranges ...string) bool {
	return slices.ContainsFunc(ranges, func(r string) bool { return netip.MustParsePrefix(r).Contains(address) })
}

// looksPublic judges a name that only a proxy can resolve. A number at its end would be read as an address.
func looksPublic(name string) bool {
	labels := strings.Split(strings.TrimSuffix(strings.ToLower(name), "."), ".")
	last := labels[len(labels)-1]
	inner := []string{"localhost", "local", "localdomain", "internal", "intranet", "lan", "home", "corp", "arpa", "svc"}
	return len(labels) > 1 && last != "" && last[0] >= 'a' && last[0] <= 'z' && !slices.Contains(inner, last)
}
