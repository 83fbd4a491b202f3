package launch

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
)

// readCmd reads cmd /c. It is the usual way to start npx on Windows, so it
// counts as a script only when it chains commands.
func (c *command) readCmd(args []word) {
	i := slices.IndexFunc(args, func(w word) bool {
		flag, _, _ := strings.Cut(strings.ToLower(w.text), " ")
		return listed("/c /k //c", flag)
	})
	if i < 0 {
		c.runsInput = true
		return
	}
	rest := args[i+1:]
	_, attached, _ := strings.Cut(args[i].text, " ")
	if attached != "" {
		rest = append([]word{{text: attached, arg: args[i].arg}}, rest...)
	}
	if len(rest) == 0 {
		return
	}
	// Windows quotes each argument that has a space, and cmd unquotes the first
	// if it is the whole line.
	line := sourceOf(rest, quoteForWindows)
	if first := rest[0].text; attached != "" || holdsCommandLine(first) {
		isQuoted := len(first) > 2 && first[0] == '"' && first[len(first)-1] == '"'
		if len(rest) == 1 && isQuoted && (first[1] == '"' || strings.Count(first, `"`) == 2) {
			rest = []word{{text: first[1 : len(first)-1], arg: rest[0].arg}}
		}
		line = firstAsWritten(rest, quoteForWindows)
	}
	c.shellArgv = true
	inner := c.child()
	inner.readLoosely(line, batch)
	if len(inner.Chains) > 0 && inner.Script == nil {
		c.setScript("cmd /c", line.text)
	}
	cmd := Wrapper{Name: "cmd", Traits: Transparent | KeepsPath | Batch}
	if attached == "" {
		cmd.Inner = plainCommand(texts(rest))
	}
	c.addWrapper(cmd, len(args)-i-1)
	c.adopt(inner)
}

// plainCommand gives what follows cmd /c as a program and its arguments, or nil if it takes cmd to read it.
func plainCommand(words []string) []string {
	if holdsCommandLine(words[0]) {
		if strings.ContainsAny(words[0], `"^`) {
			return nil
		}
		words = append(strings.Fields(words[0]), words[1:]...)
	}
	isSyntax := func(text string) bool {
		// An ampersand in a URL, and anything in a word that Windows quotes, is meant literally.
		isLiteral := quoteForWindows(text) != text || isURL(text)
		return !isLiteral && strings.ContainsAny(text, "&|<>")
	}
	isBuiltin := listed("call start set cd echo", ProgramName(words[0]))
	if isBuiltin || slices.ContainsFunc(words, isSyntax) {
		return nil
	}
	return words
}

// firstAsWritten joins words into a line, quoting all but the first.
func firstAsWritten(words []word, quote func(string) string) source {
	first := true
	return sourceOf(words, func(text string) string {
		if first {
			first = false
			return text
		}
		return quote(text)
	})
}

// quoteForWindows keeps an argument one word of cmd's. A caret in a version
// range and the quotes of JSON are meant literally.
func quoteForWindows(text string) string {
	if text != "" && !strings.ContainsAny(text, " \t\"^(>") || strings.HasPrefix(text, ">") || strings.HasPrefix(text, "2>") {
		return text
	}
	return `"` + strings.ReplaceAll(text, `"`, `"^""`) + `"`
}

func (c *command) readPowerShell(name string, args []word) {
	for len(args) > 0 {
		flag := strings.ToLower(args[0].text)
		if !strings.HasPrefix(flag, "-") && (!strings.HasPrefix(flag, "/") || strings.Count(flag, "/") > 1) {
			break
		}
		flag, args = strings.TrimLeft(flag, "-/"), args[1:]
		// A parameter may be cut short wherever it stays unambiguous.
		is := func(full string, least int) bool { return len(flag) >= least && strings.HasPrefix(full, flag) }
		switch {
		case len(args) == 0:
		case is("command", 1):
			c.readPowerShellScript(name, args)
			return
		case is("encodedcommand", 1) || flag == "ec":
			c.readEncoded(name, args[0])
			return
		case is("file", 1):
			c.readScriptFile(name, args)
			return
		case is("executionpolicy", 2) || is("windowstyle", 1) || is("workingdirectory", 2) || is("inputformat", 3) ||
			is("outputformat", 1) || is("version", 1) || is("configurationname", 4) || listed("ep wd if of", flag):
			args = args[1:]
		}
	}
	switch {
	case len(args) == 0:
		c.runsInput = true
	case name == "powershell" && !strings.HasSuffix(strings.ToLower(args[0].text), ".ps1"):
		c.readPowerShellScript(name, args) // for pwsh, the default is -File
	default:
		c.readScriptFile(name, args)
	}
}

func (c *command) readPowerShellScript(name string, args []word) {
	if args[0].text == "-" {
		c.runsInput = true
		return
	}
	src := sourceOf(args, nil)
	c.setScript(name+" -Command", src.text)
	c.addWrapper(Wrapper{Name: name}, len(args))
	c.shellArgv = true
	c.readLoosely(src, powershell)
}

// readEncoded reads -EncodedCommand, which is base64 of UTF-16.
func (c *command) readEncoded(name string, w word) {
	c.setScript(name+" -EncodedCommand", w.text)
	c.warn(runsHidden)
	raw, err := base64.StdEncoding.DecodeString(w.text)
	if err != nil {
		c.Script.Unparsed = true
		return
	}
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.LittleEndian.Uint16(raw[2*i:])
	}
	c.readPowerShellScript(name, []word{{text: string(utf16.Decode(units)), arg: w.arg}})
}
