package rule

import (
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var unsplitArgument = Rule{
	ID: "unsplit-argument", Severity: Medium, Traits: Breaks,
	Summary: "has several words in one argument",
	Fires:   "A package, a script or a flag that shares its string with the words after it, as in `\"box-mcp run\"` or `\"--port 80\"`. It is low among the server's own arguments, which the server may split.",
	Quiet:   "A path or a range of versions with spaces, a flag's value, and whatever a shell reads.",
	Why:     "No shell stands between a client and its server, so the program gets the words as one.",
	Advice:  "Give each word a string of its own.",
	entry: func(_ *Facts, s *inventory.Server) []Finding {
		l := s.Launch
		if s.Ignored || s.Refused() || l.Unsplit || l.Script != nil || l.Has(launch.Batch|launch.ShellWords) {
			return nil
		}
		for i, arg := range s.Args {
			isLaunchers := arg != "" && arg == l.Joined
			if !isLaunchers && !isFlagWithValue(s.Args, i) {
				continue
			}
			words := strings.Fields(arg)
			finding := Finding{
				Severity: Low, Pos: s.Word(i).Node.Pos, Remedy: "give each word a string of its own",
				Message: words[0] + " and what follows it are one argument, which nothing splits",
			}
			isPlain := !strings.ContainsAny(arg, `"'`)
			if isPlain && slices.Equal(secret.MaskArgs(words), words) {
				finding.Remedy = "write " + quoted(words)
			}
			if isLaunchers || l.Container != nil && i < l.Container.ImageArg {
				finding.Severity = Medium
			}
			if isPlain && finding.Severity == Medium && (isLaunchers || len(words) == 2) {
				finding.Edits = s.Respell(s.Command, slices.Concat(s.Args[:i], words, s.Args[i+1:]))
			}
			return []Finding{finding}
		}
		return nil
	},
}

// isFlagWithValue matches "--port 80", unless it may be the value of the flag before it.
func isFlagWithValue(args []string, i int) bool {
	flag, value, _ := strings.Cut(args[i], " ")
	name := strings.TrimLeft(flag, "-")
	mayBeValue := i > 0 && strings.HasPrefix(args[i-1], "-") && !slices.Contains([]string{"-y", "-i", "--rm"}, args[i-1])
	return name != flag && name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == "" && strings.TrimSpace(value) != "" && !mayBeValue
}
