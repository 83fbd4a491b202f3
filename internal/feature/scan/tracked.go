package scan

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// gitIndex holds the paths that the next commit will have, in lower case, as a disk may ignore it.
type gitIndex map[string]bool

// Untracked tells the files of the project's repository that are not in git's index. Outside a repository it is nil.
func Untracked(m host.Machine) (func(file string) bool, error) {
	top := client.NewSite(m, client.ProjectOnly).GitRoot()
	folder := filepath.Join(top, ".git")
	if _, err := os.Lstat(folder); err != nil {
		return nil, nil
	}
	// In a linked worktree or a submodule it is a file that names the folder.
	if text, err := document.ReadText(folder); err == nil {
		folder = host.Machine{WorkDir: top}.Abs(strings.TrimSpace(strings.TrimPrefix(text, "gitdir:")))
	}
	// "git commit -a" gives its hooks another index.
	file := host.Machine{WorkDir: top}.Abs(cmp.Or(m.Getenv("GIT_INDEX_FILE"), filepath.Join(folder, "index")))
	index := gitIndex{}
	shared, err := index.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		// Nothing has been added yet.
		_, err = os.Stat(filepath.Join(folder, "HEAD"))
	}
	if shared != "" {
		_, err = index.read(filepath.Join(folder, "sharedindex."+shared))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read git's index %s: %w", file, err)
	}
	return func(file string) bool {
		rest, inside := host.Within(top, file)
		return inside && !index.holds(rest)
	}, nil
}

// holds also counts what lies below an entry: a link, a submodule, or a folder of a sparse checkout.
func (index gitIndex) holds(file string) bool {
	for file = strings.ToLower(filepath.ToSlash(file)); file != "."; file = path.Dir(file) {
		if index[file] {
			return true
		}
	}
	return false
}

// read adds an index of version 2 to 4, and gives the hash of the one that it is split from.
// Source: git's gitformat-index. Only one size of hash, SHA-1's or SHA-256's, fits a file.
func (index gitIndex) read(file string) (shared string, err error) {
	data, err := document.ReadFile(file)
	if err != nil {
		return "", err
	}
	for _, hashSize := range []int{20, 32} {
		names, rest, fits := indexEntries(data, hashSize)
		for shared = ""; fits && len(rest) > hashSize; {
			size := int64(binary.BigEndian.Uint32(rest[4:])) + 8
			fits = size <= int64(len(rest)-hashSize)
			if !fits {
				break
			}
			if string(rest[:4]) == "link" && size >= int64(8+hashSize) && len(bytes.Trim(rest[8:8+hashSize], "\x00")) > 0 {
				shared = hex.EncodeToString(rest[8 : 8+hashSize])
			}
			rest = rest[size:]
		}
		if fits && len(rest) == hashSize {
			for _, name := range names {
				index[strings.ToLower(strings.TrimSuffix(name, "/"))] = true
			}
			return shared, nil
		}
	}
	return "", errors.New("it is damaged, or of a newer format")
}

func indexEntries(data []byte, hashSize int) (names []string, rest []byte, fits bool) {
	const header, statSize, extended, longest = 12, 40, 0x4000, 0xfff
	if len(data) < header || !slices.Contains([]string{"DIRC\x00\x00\x00\x02", "DIRC\x00\x00\x00\x03", "DIRC\x00\x00\x00\x04"}, string(data[:8])) {
		return nil, nil, false
	}
	isPacked, name := data[7] == 4, ""
	rest = data[header:]
	for range binary.BigEndian.Uint32(data[8:]) {
		at := statSize + hashSize + 2
		if len(rest) < at+hashSize {
			return nil, nil, false
		}
		flags := int(binary.BigEndian.Uint16(rest[at-2:]))
		if flags&extended != 0 {
			at += 2
		}
		// Version 4 says how much of the last name to drop, in seven bits a byte, and adds to the rest.
		drop := len(name)
		if isPacked {
			for drop = int(rest[at] & 0x7f); rest[at]&0x80 != 0 && drop <= len(name); drop = (drop+1)<<7 | int(rest[at]&0x7f) {
				at++
			}
			at++
		}
		length := bytes.IndexByte(rest[at:], 0)
		if length < 0 || drop > len(name) {
			return nil, nil, false
		}
		name = name[:len(name)-drop] + string(rest[at:at+length])
		end := at + length + 1
		if !isPacked {
			end = (end + 7) &^ 7
		}
		if end > len(rest) || flags&longest != min(len(name), longest) || len(name) > 4*longest {
			return nil, nil, false
		}
		names, rest = append(names, name), rest[end:]
	}
	return names, rest, true
}
