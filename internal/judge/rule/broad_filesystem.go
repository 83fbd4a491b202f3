package rule

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var broadFilesystem = Rule{
	ID: "broad-filesystem", Severity: Medium,
	Summary: "gives a filesystem server a whole disk or home",
	Fires:   "A filesystem server that is given `/`, a drive or a whole home folder.",
	Quiet:   "A project folder, a jail that shows no more than such folders, and other servers.",
	Why:     "One injected prompt can then read your keys and rewrite your shell's start-up files.",
	Advice:  "Name the folders that you work in.",
	entry: func(facts *Facts, s *inventory.Server) []Finding {
		if !servesFiles(s) {
			return nil
		}
		folders := s.Launch.Args
		if container := s.Launch.Container; container != nil {
			// The host's root is a matter for privileged-container.
			folders = slices.DeleteFunc(slices.Clone(container.Mounts), func(source string) bool { return source == "/" })
		}
		for _, folder := range folders {
			if _, value, isOption := strings.Cut(folder, "="); isOption {
				folder = value
			}
			if reach := reachOf(facts.Machine, s, folder); reach != "" {
				return []Finding{{
					Pos:     s.Word(slices.IndexFunc(s.Args, func(arg string) bool { return strings.Contains(arg, folder) && (arg == folder || len(folder) > 1) })).Node.Pos,
					Message: "it can " + reach,
					Remedy:  narrowed(facts.Machine, s, folder),
				}}
			}
		}
		return nil
	},
}

// narrowed says how a server gets a smaller folder: by a command, where that is one of its own arguments.
func narrowed(m host.Machine, s *inventory.Server, folder string) string {
	if !s.Source.Owned() || s.Source.Named || s.Launch.Container != nil || !slices.Contains(s.Launch.Args, folder) {
		return "name the folders that you work in instead"
	}
	word := launch.Join([]string{folder})
	if folder == m.Home && m.OS != host.Windows {
		word = "~" // which the shell fills in
	}
	return "run " + launch.Join([]string{"mcpvet", "set", s.Name}) + " --remove-arg " + word + " --add-arg YOUR_FOLDER"
}

// reachOf says what a server may do with a whole home or disk. It is "" if the folder is narrower, or all that its jail shows.
func reachOf(m host.Machine, s *inventory.Server, folder string) string {
	isBroad := func(folder string) bool { return breadth(m, folder) != "" }
	jail, may := s.Jail(), "read and write"
	shown := slices.Concat(jail.Write, jail.Read)
	at := slices.IndexFunc(shown, isBroad)
	if !isBroad(folder) || jail.On && at < 0 {
		return ""
	}
	if jail.On && at >= len(jail.Write) {
		may = "read"
	}
	if jail.On && shown[at] != "/" {
		folder = shown[at]
	}
	return fmt.Sprintf("%s %s (%s)", may, breadth(m, folder), folder)
}

func servesFiles(s *inventory.Server) bool {
	names := []string{s.Launch.Program}
	if pkg := s.Launch.Package; pkg != nil {
		names = []string{pkg.Name}
	} else if len(s.Launch.Args) > 0 {
		names = append(names, s.Launch.Args[0])
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return strings.Contains(strings.ReplaceAll(strings.ToLower(name), "-", ""), "filesystem")
	})
}

func breadth(m host.Machine, folder string) string {
	folder = client.Replace(folder, func(ref client.Reference, written string) string {
		if slices.Contains([]string{"HOME", "userHome", "USERPROFILE"}, ref.Name) {
			return "~"
		}
		return written
	})
	if folder == "" {
		return ""
	}
	folder = path.Clean(strings.ReplaceAll(folder, `\`, "/"))
	drive, rest := cutDrive(folder)
	parent, _ := path.Split(strings.ToLower(rest))
	switch {
	case folder == "/":
		return "the whole disk"
	case drive && (rest == "" || rest == "/"):
		return "a whole drive"
	case folder == "~" || folder == filepath.ToSlash(m.Home) || folder == "/root" || parent == "/home/" || parent == "/users/" && path.Base(rest) != "Shared":
		return "a whole home folder"
	case rest == "/home" || strings.EqualFold(rest, "/users"):
		return "every home folder"
	}
	return ""
}

// cutDrive takes C: or WSL's /mnt/c off the front of a slash-separated path.
func cutDrive(folder string) (drive bool, rest string) {
	if len(folder) >= 2 && folder[1] == ':' && unicode.IsLetter(rune(folder[0])) {
		return true, folder[2:]
	}
	if letter, ok := strings.CutPrefix(folder, "/mnt/"); ok && (len(letter) == 1 || len(letter) > 1 && letter[1] == '/') {
		return true, letter[1:]
	}
	return false, folder
}
