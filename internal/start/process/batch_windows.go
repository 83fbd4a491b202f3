package process

import (
	"errors"
	"path/filepath"
	"strings"
)

// shell stands for cmd.exe with one line, which must reach it without further quoting.
const shell = "<shell>"

// Shell has the system's shell run a line.
func Shell(line string) Command { return Command{Path: shell, Args: []string{line}} }

func needsCmd(path string) bool {
	ending := strings.ToLower(filepath.Ext(path))
	return ending == ".cmd" || ending == ".bat" || path == shell
}

// batchLine quotes every word for cmd.exe, which runs npx.cmd and the like and has rules of its own.
func batchLine(words []string) (string, error) {
	if words[0] == shell {
		return `cmd.exe /d /s /c "` + words[1] + `"`, nil
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.ContainsAny(word, "\r\n") {
			return "", errors.New("a batch file cannot take an argument with a line break")
		}
		// A quote is doubled, since cmd.exe would take \" for the end of the word.
		for piece := range strings.SplitSeq(word, `"`) {
			// The program halves the backslashes before a quote.
			slashes := piece[len(strings.TrimRight(piece, `\`)):]
			// An empty substring of %cd% after each percent sign keeps cmd.exe from expanding a variable.
			quoted[i] += `"` + strings.ReplaceAll(piece, "%", "%%cd:~,%") + slashes + `"`
		}
	}
	return `cmd.exe /e:on /v:off /d /s /c "` + strings.Join(quoted, " ") + `"`, nil
}
