package launch

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// The most that one jail takes.
const (
	mostJailPaths = 100
	mostJailHosts = 64
)

// Jail is what "mcpvet run --jail" lets a server have.
type Jail struct {
	On          bool
	Read, Write []string
	// Hosts are each HOST or HOST:PORT.
	Hosts []string
	// Env names the entry's own variables, which run cannot tell from inherited ones.
	Env []string
}

// Words gives the flags.
func (j Jail) Words() (words []string) {
	if j.On {
		words = append(words, "--jail")
	}
	add := func(flag string, values []string) {
		for _, value := range values {
			words = append(words, flag, value)
		}
	}
	add("--read", j.Read)
	add("--write", j.Write)
	add("--allow-host", j.Hosts)
	if len(j.Env) > 0 {
		words = append(words, "--keep-env", strings.Join(j.Env, ","))
	}
	return words
}

// take reads one flag, and reports whether it is the jail's.
func (j *Jail) take(flag, value string) bool {
	switch flag {
	case "--jail":
		j.On = value != "false"
	case "--read":
		j.Read = append(j.Read, value)
	case "--write":
		j.Write = append(j.Write, value)
	case "--allow-host":
		j.Hosts = append(j.Hosts, value)
	case "--keep-env":
		j.Env = append(j.Env, ToolList(value)...)
	default:
		return false
	}
	return true
}

// Mapped is the jail with each path and host changed.
func (j Jail) Mapped(change func(string) string) Jail {
	for _, list := range []*[]string{&j.Read, &j.Write, &j.Hosts} {
		*list = slices.Clone(*list)
		for i, value := range *list {
			(*list)[i] = change(value)
		}
	}
	return j
}

// Check says what is wrong with the flags themselves.
func (j Jail) Check() error {
	paths := slices.Concat(j.Read, j.Write)
	switch {
	case !j.On && len(j.Words()) > 0:
		return errors.New("--read, --write, --allow-host and --keep-env go with --jail")
	case slices.Contains(paths, ""):
		return errors.New("--read and --write need a path")
	case len(paths) > mostJailPaths || len(j.Hosts) > mostJailHosts:
		return fmt.Errorf("a jail takes at most %d paths and %d hosts", mostJailPaths, mostJailHosts)
	}
	for _, text := range j.Hosts {
		if _, err := ParseHost(text); err != nil {
			return fmt.Errorf("--allow-host: %w", err)
		}
	}
	return nil
}

// Allows reports whether a host is listed. Without a port, any port of its name counts.
func (j Jail) Allows(wanted Host) bool {
	return slices.ContainsFunc(j.Hosts, func(text string) bool {
		listed, err := ParseHost(text)
		return err == nil && listed.Name == wanted.Name && (wanted.Port == 0 || slices.Contains(listed.Ports(), wanted.Port))
	})
}

// Localhost is the name of a Host that is 127.0.0.1 or ::1 too.
const Localhost = "localhost"

// Host is a name in lower case or an address. Port 0 stands for the web's two.
type Host struct {
	Name string
	Port uint16
}

// ParseHost reads HOST or HOST:PORT.
func ParseHost(text string) (Host, error) {
	h := Host{Name: strings.ToLower(text)}
	_, notBare := netip.ParseAddr(text)
	if at := strings.LastIndexByte(text, ':'); notBare != nil && at > strings.LastIndexByte(text, ']') {
		port, err := strconv.ParseUint(text[at+1:], 10, 16)
		if err != nil || port == 0 {
			return h, errors.New("write a host as HOST or HOST:PORT, with no scheme or path, and a port from 1 to 65535")
		}
		h = Host{strings.ToLower(text[:at]), uint16(port)}
	}
	h.Name = strings.TrimSuffix(h.Name, ".")
	address, err := netip.ParseAddr(strings.Trim(h.Name, "[]"))
	switch address = address.Unmap(); {
	case err != nil && !isHostName(h.Name):
		return h, errors.New("a host is one exact name or address, with no wildcard, scheme or path")
	case err != nil:
	case address.IsUnspecified() || address.IsMulticast() || address.Zone() != "":
		return h, fmt.Errorf("%s is not the address of one host", address.WithZone(""))
	case address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1}):
		h.Name = Localhost
	default:
		h.Name = address.String()
	}
	if h.Name == Localhost && h.Port == 0 {
		return h, errors.New("localhost needs its port, as in localhost:5432")
	}
	return h, nil
}

// isHostName refuses what a resolver would take for a number, such as 2130706433 or 0x7f.1.
func isHostName(name string) bool {
	labels := strings.Split(name, ".")
	isBad := func(label string) bool {
		return label == "" || len(label) > 63 || label[0] == '-' || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
	}
	_, notNumber := strconv.ParseUint(labels[len(labels)-1], 0, 64)
	return len(name) <= 253 && notNumber != nil && !slices.ContainsFunc(labels, isBad)
}

// Ports lists those that the host stands for.
func (h Host) Ports() []uint16 {
	if h.Port == 0 {
		return []uint16{443, 80}
	}
	return []uint16{h.Port}
}

// Address gives HOST:PORT.
func (h Host) Address() string {
	if strings.Contains(h.Name, ":") {
		return fmt.Sprintf("[%s]:%d", h.Name, h.Port)
	}
	return fmt.Sprintf("%s:%d", h.Name, h.Port)
}

// String is the shortest value of --allow-host that admits the host.
func (h Host) String() string {
	if h.Name != Localhost && (h.Port == 0 || h.Port == 443 || h.Port == 80) {
		return h.Name
	}
	return h.Address()
}
