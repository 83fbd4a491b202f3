package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/mcpvet/mcpvet/internal/start/process"
)

// The files that bubblewrap inherits. The stand-ins for cellFiles follow.
const (
	controlFD = 3 + iota
	filterFD
	firstStandInFD
)

// command builds the cell around our own program, which opens the doors, gives up its rights and becomes the server.
func (c *Cell) command(bwrap string, mounts []string, o order) process.Command {
	// With --dev, --uid or --disable-userns bubblewrap nests a second user namespace, whose rights bind no port 443.
	args := append(isolation(), "--cap-add", "CAP_NET_BIND_SERVICE", "--cap-add", "CAP_NET_ADMIN", "--seccomp", strconv.Itoa(filterFD),
		"--proc", "/proc", "--tmpfs", "/tmp", "--tmpfs", "/dev/shm", "--symlink", "/proc/self/fd", "/dev/fd")
	if os.Getuid() == 0 {
		// The kernel lets root write these without any capability.
		args = append(args, "--ro-bind", "/proc/sys", "/proc/sys")
	}
	for _, device := range []string{"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"} {
		args = append(args, "--dev-bind", device, device)
	}
	for fd, stream := range []string{"/dev/stdin", "/dev/stdout", "/dev/stderr"} {
		args = append(args, "--symlink", "/proc/self/fd/"+strconv.Itoa(fd), stream)
	}
	for i, name := range cellFiles() {
		args = append(args, "--file", strconv.Itoa(firstStandInFD+i), "/etc/"+name)
	}
	args = slices.Concat(args, mounts, []string{"--remount-ro", "/", "--", cellDoor, enterWord})
	return process.Command{Path: bwrap, Args: args, Dir: "/", Escort: func() ([]*os.File, func(), error) { return c.escort(o) }}
}

// escort gives the order to one start, and answers at its doors until it is dismissed.
func (c *Cell) escort(o order) (files []*os.File, dismiss func(), err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours := os.NewFile(uintptr(pair[0]), "control")
	defer ours.Close()
	files = append(files, os.NewFile(uintptr(pair[1]), "control"))
	passwd, group := account(os.Getuid(), os.Getgid(), cellHome)
	for _, text := range []string{filter(), passwd, group, c.gateway.hostsFile(), "nameserver " + nameServer + "\n", "hosts: files dns\n"} {
		file, err := pipeOf(text)
		if err != nil {
			return files, nil, err
		}
		files = append(files, file)
	}
	control, err := net.FileConn(ours)
	if err != nil {
		return files, nil, err
	}
	ctx, dismiss := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { control.Close() })
	go func() {
		defer control.Close()
		doors, inside := exchange(control.(*net.UnixConn), o)
		select {
		case c.entered <- inside:
		default:
		}
		for _, door := range doors {
			c.gateway.answer(ctx, door)
		}
	}()
	return files, dismiss, nil
}

// filterOnly escorts a jail that has no doors. The filter is its first inherited file.
func filterOnly() ([]*os.File, func(), error) {
	file, err := pipeOf(filter())
	return []*os.File{file}, func() {}, err
}

// pipeOf holds a text that fits a pipe's buffer.
func pipeOf(text string) (*os.File, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	_, err = w.WriteString(text)
	return r, err
}

// exchange sends the order, and takes the listening sockets that were made inside.
func exchange(control *net.UnixConn, o order) (doors []*os.File, inside bool) {
	if json.NewEncoder(control).Encode(o) != nil {
		return nil, false
	}
	rights := make([]byte, unix.CmsgSpace(4*(len(o.Doors)+1)))
	n, size, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil || n == 0 {
		return nil, false
	}
	messages, _ := unix.ParseSocketControlMessage(rights[:size])
	for _, message := range messages {
		fds, _ := unix.ParseUnixRights(&message)
		for _, fd := range fds {
			doors = append(doors, os.NewFile(uintptr(fd), "door"))
		}
	}
	return doors, true
}

// identify opens a path and then asks where that has led, so that no link can slip in between the look and the use.
func identify(path string) (identity, error) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return identity{}, fmt.Errorf("cannot open %s: %w", path, err)
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	reached, err := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	if err != nil || reached != path || unix.Fstat(fd, &stat) != nil {
		return identity{}, swapped(path)
	}
	return identity{stat.Dev, stat.Ino}, nil
}

func swapped(path string) error { return fmt.Errorf("%s was replaced while the jail was built", path) }
