package launch

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/lists"
)

const (
	pipesDownload = "pipes a download into a shell"
	runsDownload  = "runs code that it downloads"
	runsHidden    = "decodes and runs hidden code"
	runsSudo      = "runs sudo"
	deletesTree   = "deletes files recursively"
	wipesDisk     = "overwrites a disk"
	reverseShell  = "opens a reverse shell"
)

// origin is where some text came from, if running it would be a danger.
type origin uint8

const (
	ordinary origin = iota
	decoded
	downloaded
	connection // a raw network socket
)

func (c *command) warn(danger string) { c.Dangers = lists.AppendNew(c.Dangers, danger) }

// runs notes that text of the given origin is executed.
func (c *command) runs(o origin) {
	switch o {
	case decoded:
		c.warn(runsHidden)
	case downloaded:
		c.warn(pipesDownload)
	case connection:
		c.warn(reverseShell)
	}
}

// runsFile covers bash <(curl …), where the file is another command's output.
func (c *command) runsFile(w word) {
	if strings.HasPrefix(w.text, "<(") {
		c.runs(w.origin)
	}
}

// readUtility reads the everyday programs, which start no server but may do
// harm or feed a program that does.
func (c *command) readUtility(name string, args []word) bool {
	switch name {
	case "echo", "printf", "cat", "write-host", "write-output":
		for _, w := range args {
			c.output = max(c.output, w.origin)
		}
	case "which", "type", "where", "test", "[", "grep", "cd", "rem", "mkdir":
	case "curl", "wget", "fetch", "iwr", "irm", "invoke-webrequest", "invoke-restmethod":
		c.output, c.saved = downloaded, savedFile(name, texts(args))
	case "base64", "base32", "openssl", "xxd", "basenc":
		if hasLetter(args, "dDr") || hasWord(args, "--decode") {
			c.output = decoded
		}
	case "eval", "source", ".", "iex", "invoke-expression":
		c.readEval(name, args)
	case "rm", "remove-item", "ri", "rd", "rmdir", "del", "erase":
		if name == "rm" && hasLetter(args, "rR") || hasWord(args, "--recursive -recurse -r /s") {
			c.warn(deletesTree)
		}
	case "find":
		if hasWord(args, "-delete") && !hasWord(args, "-name -iname -mtime -mmin -path") {
			c.warn(deletesTree)
		}
	case "dd":
		if slices.ContainsFunc(args, func(w word) bool { return strings.HasPrefix(w.text, "of=") && isDisk(w.text[len("of="):]) }) {
			c.warn(wipesDisk)
		}
	case "nc", "ncat", "netcat", "socat", "telnet":
		c.output = connection
		if handsOverShell(name, args) {
			c.warn(reverseShell)
		}
	case "su":
		c.warn(runsSudo)
		if i := slices.Index(texts(args), "-c"); i >= 0 {
			c.readShellProgram(name, args[i:])
		}
	default:
		drive := name == "format" && len(args) > 0 && len(args[0].text) == 2 && args[0].text[1] == ':'
		if !drive && !strings.HasPrefix(name, "mkfs.") && !listed("mkfs wipefs format-volume clear-disk", name) {
			return false
		}
		c.warn(wipesDisk)
	}
	return true
}

func (c *command) readEval(name string, args []word) {
	c.runsInput = len(args) == 0 || args[0].text == "/dev/stdin" || args[0].text == "-"
	for _, w := range args {
		c.runs(w.origin)
	}
	if name == "eval" && len(args) > 0 && !isReference(args[0].text) {
		c.readShell(sourceOf(args, nil))
	}
}

// hasLetter reports whether a group of short flags has one of the letters.
func hasLetter(args []word, letters string) bool {
	return slices.ContainsFunc(args, func(w word) bool {
		return isFlag(w.text) && w.text[1] != '-' && len(w.text) <= 5 && strings.ContainsAny(w.text, letters)
	})
}

func hasWord(args []word, list string) bool {
	return slices.ContainsFunc(args, func(w word) bool { return listed(list, strings.ToLower(w.text)) })
}

func isDisk(path string) bool {
	kinds := []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/"}
	return slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasPrefix(path, "/dev/"+kind) })
}

// handsOverShell tells nc -e /bin/sh from a bridge to a server's socket.
func handsOverShell(name string, args []word) bool {
	for i, w := range args {
		program := ""
		if kind, rest, _ := strings.Cut(strings.ToLower(w.text), ":"); name == "socat" && (kind == "exec" || kind == "system") {
			program = rest
		} else if i > 0 && listed("-e -c --exec --sh-exec", args[i-1].text) {
			program = w.text
		}
		program, _, _ = strings.Cut(program, ",")
		program, _, _ = strings.Cut(program, " ")
		if base := ProgramName(program); isShell(base) || listed("cmd powershell pwsh", base) {
			return true
		}
	}
	return false
}

// savedFile is the name, without folder, that a download is saved under.
func savedFile(name string, args []string) string {
	named, remote := byte('o'), name == "wget"
	if remote {
		named = 'O'
	}
	address := ""
	for i, arg := range args {
		short := isFlag(arg) && arg[1] != '-' && len(arg) < 8
		switch {
		case i+1 < len(args) && (short && arg[len(arg)-1] == named || listed("--output --output-document -outfile", strings.ToLower(arg))):
			return ProgramName(args[i+1])
		case short && name == "curl" && strings.Contains(arg, "O"):
			remote = true
		case isURL(arg):
			address = arg
		}
	}
	if remote {
		return ProgramName(bareURL(address))
	}
	return ""
}

// readCode reads a program in a language that is not parsed here. Its dangers
// are judged by the calls that it makes together.
func (c *command) readCode(interpreter string, code word) {
	c.setScript(interpreter, code.text)
	c.Opaque = true
	c.runs(code.origin)
	mentions := func(marks ...string) bool { return containsAny(code.text, marks...) }
	if evaluation().MatchString(code.text) {
		switch {
		case mentions("atob(", "b64decode", "base64_decode", "decode_base64", "decode64", "'base64'", `"base64"`, "fromhex(", "'hex'", `"hex"`, "decompress("):
			c.warn(runsHidden)
		case mentions("fetch(", "urlopen(", "requests.get(", "httpx.get(", ").get(", "https.get(", "http.get("):
			c.warn(runsDownload)
		case mentions("stdin"):
			c.runsInput = true
		}
	}
	if mentions("socket", "Socket", "'net'", `"net"`, "fsockopen") && mentions("dup2(", "pty.spawn", "/bin/sh", "/bin/bash", "'sh'", `"sh"`, "cmd.exe") {
		c.warn(reverseShell)
	}
	if mentions("rmtree(", "rm_rf") || mentions("rmSync(", "rmdirSync(") && mentions("recursive") {
		c.warn(deletesTree)
	}
	c.readShellCalls(code)
}

// evaluation matches a call that runs text as code, which os.execv and a pattern's .exec do not.
var evaluation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(eval|Function|runInThisContext|runInNewContext)\(|(^|[^\w.])exec\(`)
})

// readShellCalls reads the literal command lines that code hands to a shell.
func (c *command) readShellCalls(code word) {
	for _, call := range [...]string{"execSync(", ".exec(", "system(", "popen(", "shell_exec(", "subprocess.run(", "subprocess.call("} {
		for _, rest, ok := strings.Cut(code.text, call); ok && rest != "" && *c.budget > 0; _, rest, ok = strings.Cut(rest, call) {
			if line, _, closed := strings.Cut(rest[1:], rest[:1]); closed && strings.ContainsAny(rest[:1], "'\"`") {
				c.readAside(word{text: line, arg: code.arg})
			}
		}
	}
}
