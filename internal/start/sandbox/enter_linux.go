package sandbox

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Enter is a cell's first program, if that is what the command line asks for. It returns only if the server cannot start.
func Enter(args []string) (exit int, asked bool) {
	const cannotRun = 126
	if len(args) != 1 || args[0] != enterWord {
		return 0, false
	}
	fmt.Fprintln(os.Stderr, "mcpvet: in the jail:", enter())
	return cannotRun, true
}

func enter() error {
	// Capabilities belong to a thread.
	runtime.LockOSThread()
	control := os.NewFile(controlFD, "control")
	var o order
	if err := json.NewDecoder(control).Decode(&o); err != nil {
		return fmt.Errorf("no order: %w", err)
	}
	for path, want := range o.Files {
		if found, err := identify(path); err != nil || found != want {
			return swapped(path)
		}
	}
	doors := openDoors(o.Doors)
	// Lowering the permitted ones clears the ambient ones too.
	if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0]); err != nil {
		return fmt.Errorf("cannot drop capabilities: %w", err)
	}
	if err := os.Chdir(o.Dir); err != nil {
		return err
	}
	linkHome(o.Links)
	// This fails if mcpvet run was killed before bubblewrap could tie its life to that.
	if err := unix.Sendmsg(controlFD, []byte{0}, unix.UnixRights(doors...), nil, 0); err != nil {
		return err
	}
	control.Close()
	// Nor does the server get a file that the client has left open.
	_ = unix.CloseRange(controlFD, ^uint(0), unix.CLOSE_RANGE_CLOEXEC) // kernels before 5.11 lack it
	words := texts(o.Words)
	err := syscall.Exec(words[0], words, texts(o.Env))
	if errors.Is(err, unix.ENOENT) {
		return fmt.Errorf("cannot run %s: it, its interpreter or its loader is not among the jail's files", words[0])
	}
	return fmt.Errorf("cannot run %s: %w", words[0], err)
}

func texts(list [][]byte) (all []string) {
	for _, bytes := range list {
		all = append(all, string(bytes))
	}
	return all
}

// openDoors leaves out one that cannot be opened, as under an AppArmor profile that denies capabilities. The proxy's needs none.
func openDoors(doors []netip.AddrPort) (fds []int) {
	if fd, err := bind(netip.AddrPortFrom(netip.MustParseAddr(nameServer), 53), unix.SOCK_DGRAM); err == nil {
		fds = append(fds, fd)
	}
	for _, door := range doors {
		if !door.Addr().IsLoopback() {
			adopt(door.Addr())
		}
		fd, err := bind(door, unix.SOCK_STREAM)
		if err == nil {
			err = unix.Listen(fd, unix.SOMAXCONN)
		}
		if err == nil {
			fds = append(fds, fd)
		} else if door.Addr() != netip.IPv6Loopback() {
			fmt.Fprintf(os.Stderr, "mcpvet: in the jail: cannot listen on %s (%v), so only a program that obeys HTTPS_PROXY reaches that host\n", door, err)
		}
	}
	return fds
}

func bind(at netip.AddrPort, kind int) (int, error) {
	family, address := unix.AF_INET6, unix.Sockaddr(&unix.SockaddrInet6{Addr: at.Addr().As16(), Port: int(at.Port())})
	if at.Addr().Is4() {
		family, address = unix.AF_INET, &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}
	}
	fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	// An address that has just been adopted may not be usable yet.
	if at.Addr().Is6() {
		_ = unix.SetsockoptInt(fd, unix.SOL_IP, unix.IP_FREEBIND, 1)
	}
	return fd, unix.Bind(fd, address)
}

// adopt gives the jail's loopback device an address, so that a program which dials that comes to our door.
// A failure shows when the door is opened.
func adopt(address netip.Addr) {
	const loopbackDevice = 1
	fd, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	family, bytes := uint8(unix.AF_INET6), address.AsSlice()
	if address.Is4() {
		family = unix.AF_INET
	}
	request := struct {
		unix.NlMsghdr
		unix.IfAddrmsg
		unix.RtAttr
	}{
		unix.NlMsghdr{Type: unix.RTM_NEWADDR, Flags: unix.NLM_F_REQUEST | unix.NLM_F_CREATE},
		unix.IfAddrmsg{Family: family, Prefixlen: uint8(address.BitLen()), Flags: unix.IFA_F_NODAD, Index: loopbackDevice},
		unix.RtAttr{Type: unix.IFA_LOCAL, Len: uint16(unix.SizeofRtAttr + len(bytes))},
	}
	request.NlMsghdr.Len = uint32(binary.Size(request) + len(bytes))
	message, _ := binary.Append(nil, binary.NativeEndian, request) // its size is fixed
	_, _ = unix.Write(fd, append(message, bytes...))
}

// linkHome makes the links in the private home, and takes away those of paths that are given no more. It runs inside,
// where nothing that the server has left there can lead it astray. What the server has put in a link's place stays.
func linkHome(links map[string]string) {
	const list = ".mcpvet-links"
	home, err := os.OpenRoot(cellHome)
	if err != nil {
		return
	}
	defer home.Close()
	names := slices.Sorted(maps.Keys(links))
	before, _ := home.ReadFile(list)
	for name := range strings.SplitSeq(string(before), "\x00") {
		if _, err := home.Readlink(name); err == nil && links[name] == "" {
			_ = home.Remove(name)
		}
	}
	for _, name := range names {
		_ = home.MkdirAll(filepath.Dir(name), 0o700)
		// An empty folder that the server made before it was given the real one gives way.
		if info, err := home.Lstat(name); err == nil && info.IsDir() {
			_ = home.Remove(name)
		}
		_ = home.Symlink(links[name], name)
	}
	if now := strings.Join(names, "\x00"); now != string(before) {
		_ = home.WriteFile(list, []byte(now), 0o600)
	}
}
