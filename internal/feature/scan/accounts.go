package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

type account struct {
	name, home string
	uid, gid   int
	groups     []int
}

const (
	// nobody is the user and the group that own nothing.
	nobody = 65534
	// firstPerson is the lowest id that is no service's.
	firstPerson = 1000
)

func homesFolder(m host.Machine) string {
	switch m.OS {
	case host.MacOS:
		return m.SystemRoot + "/Users"
	case host.Windows:
		return m.SystemRoot + `C:\Users`
	}
	return m.SystemRoot + "/home"
}

func rootsHome(m host.Machine) string {
	if m.OS == host.MacOS {
		return m.SystemRoot + "/var/root"
	}
	return m.SystemRoot + "/root"
}

// accounts lists those that have a home. Users of a directory service, and all of macOS's, are in no file,
// so the folder of homes counts too. A stand-in home turns both off, as it does every system-wide file.
func accounts(m host.Machine) ([]account, error) {
	if m.StandIn {
		only := keeperOf(m, m.Home)
		only.name, only.home = filepath.Base(m.Home), m.Home
		return []account{only}, nil
	}
	listed, err := listedAccounts(m)
	if err != nil {
		return nil, err
	}
	var users []account
	var homes []fs.FileInfo
	add := func(user account, home fs.FileInfo) {
		if home == nil || home.IsDir() && !slices.ContainsFunc(homes, func(other fs.FileInfo) bool { return os.SameFile(other, home) }) {
			users, homes = append(users, user), append(homes, home)
		}
	}
	for _, user := range listed {
		// A service's "home" is often a folder of the system's, such as /bin.
		home, err := os.Stat(user.home)
		isPerson := user.uid >= firstPerson && user.uid < nobody || user.uid > nobody+1
		if !errors.Is(err, fs.ErrNotExist) && (isPerson || err == nil && ownerOf(home).uid == user.uid) {
			add(user, home)
		}
	}
	entries, err := os.ReadDir(homesFolder(m))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot list the homes: %w", err)
	}
	for _, entry := range entries {
		folder := filepath.Join(homesFolder(m), entry.Name())
		if home, err := os.Stat(folder); err == nil && ownerOf(home).uid != 0 {
			user := rightsOf(listed, ownerOf(home).uid)
			user.name, user.home = entry.Name(), folder
			add(user, home)
		}
	}
	slices.SortStableFunc(users, func(a, b account) int { return strings.Compare(a.name, b.name) })
	return users, nil
}

// listedAccounts reads /etc/passwd and /etc/group.
func listedAccounts(m host.Machine) ([]account, error) {
	if m.StandIn {
		return nil, nil
	}
	passwd, err := records(m.SystemRoot + "/etc/passwd")
	if err != nil {
		return nil, err
	}
	// Without its groups an account reads less, and what it cannot read is reported.
	groups, _ := records(m.SystemRoot + "/etc/group")
	memberships := map[string][]int{}
	for _, fields := range groups {
		if gid, isID := idAt(fields, 2); isID && len(fields) > 3 {
			for member := range strings.SplitSeq(fields[3], ",") {
				memberships[member] = append(memberships[member], gid)
			}
		}
	}
	var listed []account
	for _, fields := range passwd {
		uid, isUser := idAt(fields, 2)
		gid, isGroup := idAt(fields, 3)
		if isUser && isGroup && len(fields) > 5 && fields[0] != "" && strings.HasPrefix(fields[5], "/") {
			listed = append(listed, account{fields[0], filepath.Join(m.SystemRoot, fields[5]), uid, gid, memberships[fields[0]]})
		}
	}
	return listed, nil
}

func records(file string) (lines [][]string, err error) {
	text, err := document.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for line := range strings.Lines(string(text)) {
		if !strings.HasPrefix(line, "#") {
			lines = append(lines, strings.Split(strings.TrimSpace(line), ":"))
		}
	}
	return lines, nil
}

// idAt refuses the highest id, which the system takes for "keep the present one".
func idAt(fields []string, index int) (id int, ok bool) {
	if index >= len(fields) {
		return 0, false
	}
	number, err := strconv.ParseUint(fields[index], 10, 32)
	return int(number), err == nil && number != 1<<32-1
}

// rightsOf gives no group to a user whose groups are unknown.
func rightsOf(listed []account, uid int) account {
	if i := slices.IndexFunc(listed, func(user account) bool { return user.uid == uid }); i >= 0 {
		return listed[i]
	}
	return account{uid: uid, gid: nobody}
}

// keeperOf is the account with whose rights root reads a folder: whoever else could have put a link in it or on the way
// to it, and nobody if several could. Anyone but root has only their own rights, and gets the zero account.
func keeperOf(m host.Machine, folder string) account {
	if os.Geteuid() != 0 {
		return account{}
	}
	keepers := map[int]bool{}
	if info, err := os.Stat(folder); err == nil && ownerOf(info).uid == 0 {
		if mode := info.Mode(); mode&0o002 != 0 || mode&0o020 != 0 && ownerOf(info).gid != 0 {
			keepers[nobody] = true
		}
	}
	const mostLinks = 40
	for ways, i := []string{folder}, 0; i < min(len(ways), mostLinks); i++ {
		for path := ways[i]; path != filepath.Dir(path); path = filepath.Dir(path) {
			if info, err := os.Lstat(path); err == nil && ownerOf(info).uid != 0 {
				keepers[ownerOf(info).uid] = true
			}
			if target, err := os.Readlink(path); err == nil {
				parent, _ := filepath.EvalSymlinks(filepath.Dir(path))
				ways = append(ways, host.Machine{WorkDir: parent}.Abs(target))
			}
		}
	}
	if len(keepers) > 1 {
		return account{uid: nobody, gid: nobody}
	}
	for uid := range keepers {
		listed, _ := listedAccounts(m) // as for a user who is not listed
		return rightsOf(listed, uid)
	}
	return account{}
}
