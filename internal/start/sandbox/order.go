package sandbox

import "net/netip"

// enterWord is the one argument of mcpvet as a cell's first program.
const enterWord = "--enter-jail"

// An order tells that program what to start. It travels over a socket, as it holds secrets.
type order struct {
	// Words and Env are bytes, which JSON does not mend.
	Words, Env [][]byte
	Dir        string
	// Files must be found at their paths, or one was swapped while the jail was built.
	Files map[string]identity
	// Links are made in the private home.
	Links map[string]string
	// Doors are listened on inside, and answered from outside.
	Doors []netip.AddrPort
}

// identity tells one file from every other.
type identity struct{ Device, Inode uint64 }

// cellFiles are those in /etc for which a cell has stand-ins.
func cellFiles() []string {
	return []string{"passwd", "group", "hosts", "resolv.conf", "nsswitch.conf"}
}
