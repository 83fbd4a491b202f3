package rule

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

const moveToUserFile = "move the entry to your own user-level config"

// machinePath finds a path in a value that works on one machine or one system only.
func machinePath(m host.Machine, s *inventory.Server, value client.Value) (Finding, bool) {
	for start := range len(value.Text) {
		if start > 0 && !strings.ContainsRune(" =,;\"'", rune(value.Text[start-1])) {
			continue
		}
		written := value.Text[start:min(len(value.Text), start+longestPath)]
		slashed := strings.ReplaceAll(written, `\`, "/")
		f := Finding{Pos: value.Node.Pos, Subject: "path", Remedy: moveToUserFile}
		switch home := homeIn(m, slashed); {
		case home != "":
			f.Subject, f.Message = "home", holder(value)+" holds a path in one person's home folder"
			if variable := homeVariable(s, value, home); variable != "" {
				f.Remedy = respelled(s, value, start, len(home), variable) + ", or " + moveToUserFile
				f.Command = repath(s, value, start, len(home), variable)
			}
		case isOnOneDrive(slashed) && !strings.HasPrefix(written, "//"):
			f.Message = holder(value) + " holds a path on one machine's drive"
		case isBackslashed(written):
			f.Message, f.Remedy = holder(value)+" holds a path with backslashes, which only Windows reads", respelled(s, value, start, 0, "")
		default:
			continue
		}
		if project := filepath.ToSlash(s.Project); project != "" && s.Project != m.Home && opensWithFolder(slashed, project) {
			root := "."
			if v := s.Dialect().Variables; v.Expands&client.Editor != 0 && v.In(value.Role) {
				root = "${workspaceFolder}"
			}
			f.Remedy = respelled(s, value, start, len(project), root)
			f.Command = repath(s, value, start, len(project), root)
		}
		return f, true
	}
	return Finding{}, false
}

// longestPath bounds the work on each word of a long value.
const longestPath = 512

func opensWithFolder(text, folder string) bool {
	rest, opens := strings.CutPrefix(text, folder)
	return opens && (rest == "" || strings.ContainsRune("/:\"' ", rune(rest[0])))
}

// homeIn gives the home folder that a slash-separated path starts with, or "".
func homeIn(m host.Machine, text string) string {
	if home := filepath.ToSlash(m.Home); len(home) > 1 && opensWithFolder(text, home) {
		return home
	}
	_, rest := cutDrive(text)
	for _, parent := range []string{"/home/", "/Users/"} {
		below, inside := strings.CutPrefix(rest, parent)
		user, _, _ := strings.Cut(below, "/")
		if end := strings.IndexAny(user, ":;&\"'"); end >= 0 {
			user = strings.TrimSpace(user[:end])
		}
		if inside && !slices.Contains([]string{"Shared", "Public", "linuxbrew"}, user) {
			return text[:len(text)-len(below)+len(user)]
		}
	}
	return ""
}

// homeVariable is how the client spells that home folder in a value, or "" where it cannot.
func homeVariable(s *inventory.Server, value client.Value, home string) string {
	v := s.Dialect().Variables
	switch isWindows, _ := cutDrive(home); {
	case !v.In(value.Role) || v.Expands&client.Secrets != 0 || s.Precondition("HOME") != "" || strings.HasPrefix(home, "/mnt/"):
		return ""
	case v.Expands&client.Editor != 0 && v.Knows("userHome"):
		return "${userHome}"
	case isWindows:
		return v.Spell("USERPROFILE")
	}
	return v.Spell("HOME")
}

// isOnOneDrive matches a Windows drive or share, also as WSL mounts it, and a disk that macOS or Linux mounted.
func isOnOneDrive(text string) bool {
	drive, rest := cutDrive(text)
	isShare := strings.HasPrefix(text, "//") && strings.Count(text, "/") > 2 && text[2] != '/'
	return drive && strings.HasPrefix(rest, "/") && !strings.HasPrefix(rest, "///") || isShare ||
		slices.ContainsFunc([]string{"/Volumes/", "/media/", "/run/media/", "/cygdrive/"}, func(mount string) bool { return strings.HasPrefix(text, mount) })
}

// isBackslashed tells a relative Windows path from a pattern or a DOMAIN\user.
func isBackslashed(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	first, rest, found := strings.Cut(word, `\`)
	if !found || first == "" || rest == "" || strings.ContainsAny(rest, `*+?[]()|^"`) || strings.ContainsAny(first, `*+?[]()|^"=`) {
		return false
	}
	return first == "." || first == ".." || strings.HasPrefix(first, "${") && strings.HasSuffix(first, "}") ||
		!strings.Contains(rest, `\.`) && rest[0] != '.' && slices.Contains(strings.Fields(".js .mjs .cjs .ts .py .exe .cmd .bat .ps1 .dll .jar .json .csproj .db"), path.Ext(rest))
}

// respelled words the value with forward slashes, and with a new start for its path.
func respelled(s *inventory.Server, value client.Value, start, length int, instead string) string {
	text := value.Text[:start] + instead + strings.ReplaceAll(value.Text[start+length:], `\`, "/")
	words, _ := literalsIn(s, value)
	words[len(words)-1] = text
	switch {
	case mayShow(s, value, words) && !strings.Contains(value.Text, `\"`):
		return "write " + strconv.Quote(text)
	case instead == "":
		return "write it with forward slashes"
	}
	return "start the path with " + strconv.Quote(instead+"/")
}
