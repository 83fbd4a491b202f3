//go:build !darwin && !windows

package keychain

import (
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

const busVariable = "DBUS_SESSION_BUS_ADDRESS"

// liveBuses lists the session buses that listen: the one that is named, the recorded one, then the usual ones.
// What began under a stand-in home never gets to the usual ones, and nor does a state folder that has recorded none.
func liveBuses(m host.Machine, index *grants.Index) []string {
	addresses := append(strings.Split(m.Getenv(busVariable), ";"), index.Bus)
	if !m.StandIn && !index.StandIn && (m.State == "" || index.Bus != "") {
		for _, dir := range []string{m.Getenv("XDG_RUNTIME_DIR"), m.SystemRoot + "/run/user/" + strconv.Itoa(os.Getuid())} {
			if filepath.IsAbs(dir) {
				addresses = append(addresses, "unix:path="+dbus.EscapeBusAddressValue(filepath.Join(dir, "bus")))
			}
		}
	}
	var live []string
	for _, address := range addresses {
		bus, socket := socketOf(address)
		if socket != "" && !slices.Contains(live, bus) && listens(socket) {
			live = append(live, bus)
		}
	}
	return live
}

// socketOf takes only a local socket, as other addresses start programs or reach hosts. It drops the id of one login.
func socketOf(address string) (bus, socket string) {
	fields, isLocal := strings.CutPrefix(address, "unix:")
	for field := range strings.SplitSeq(fields, ",") {
		kind, escaped, _ := strings.Cut(field, "=")
		name, err := url.PathUnescape(escaped)
		switch {
		case !isLocal || err != nil:
		case kind == "path" && filepath.IsAbs(name):
			return "unix:" + field, name
		case kind == "abstract":
			return "unix:" + field, "@" + name
		}
	}
	return "", ""
}

func listens(socket string) bool {
	conn, err := net.DialTimeout("unix", socket, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// connected is the library's shared connection. Only the holder of turn touches it.
var connected struct {
	bus  string
	conn io.Closer
}

// connect points the library at a bus. It reads the process's own variable, and without one would run dbus-launch.
func connect(bus string) error {
	if connected.conn != nil && connected.bus != bus {
		connected.conn.Close()
	}
	err := os.Setenv(busVariable, bus)
	if err != nil {
		return err
	}
	conn, err := dbus.SessionBus()
	if err == nil {
		connected.bus, connected.conn = bus, conn
	}
	return err
}
