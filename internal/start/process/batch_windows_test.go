package process

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestMain(m *testing.M) {
	if os.Getenv("TELL_LINE") != "" {
		fmt.Print(windows.UTF16PtrToString(syscall.GetCommandLine()))
		return
	}
	m.Run()
}

// argumentsIn reads a line by the rules of Microsoft's C runtime, as node and python do. Go's own are older.
func argumentsIn(line string) (words []string) {
	var word string
	quoted, begun, slashes := false, false, 0
	for line += " "; line != ""; line = line[1:] {
		switch c := line[0]; {
		case c == '\\':
			slashes, begun = slashes+1, true
			continue
		case c == '"':
			word, begun = word+strings.Repeat(`\`, slashes/2), true
			switch {
			case slashes%2 == 1:
				word += `"`
			case quoted && line[1] == '"':
				word, line = word+`"`, line[1:]
			default:
				quoted = !quoted
			}
		case c == ' ' && !quoted:
			if begun {
				words = append(words, word+strings.Repeat(`\`, slashes))
			}
			word, begun = "", false
		default:
			word, begun = word+strings.Repeat(`\`, slashes)+line[:1], true
		}
		slashes = 0
	}
	return words
}

func TestArgumentsPassABatchFileUnchanged(t *testing.T) {
	self, err := os.Executable()
	hosttest.Must(t, err)
	// It hands them on as npx.cmd does.
	batch := hosttest.Write(t, hosttest.New(t), "my tools (x86)/wren.cmd", "@\""+self+"\" %*\r\n")
	isWine := windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil
	for _, arg := range []string{
		"", "a b", "Größe", `C:\a b\`, `C:\a\\`, "wren@^1.2", "^^", "a&b", "a|b>c<d", "(a)", "a,b;c=d", "!NAME!", "wow!",
		`"`, `say "a b"`, `"&echo injected&"`, `{"dir": "C:\\"}`, `{"text": "a \"b & c\""}`, `\"&exit`,
		"100%", "%NAME%", "a%20b%2Fc", "%NAME:a=b%",
	} {
		t.Run(arg, func(t *testing.T) {
			if isWine && strings.Contains(arg, "%") {
				t.Skip("Wine's cmd.exe, unlike Microsoft's, expands a batch file's arguments once more")
			}
			want := []string{arg, "last"}
			line, said, err := Run(t.Context(), Command{Path: batch, Args: want, Env: []string{"TELL_LINE=1", "NAME=expanded"}})
			if got := argumentsIn(line); err != nil || len(got) == 0 || !slices.Equal(got[1:], want) {
				t.Errorf("the program got %s: %v %s", line, err, said)
			}
		})
	}
	if _, _, err := Run(t.Context(), Command{Path: batch, Args: []string{"a\nexit"}}); err == nil || !strings.Contains(err.Error(), "line break") {
		t.Errorf("with a line break: %v", err)
	}
}
