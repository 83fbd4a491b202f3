package launch

import "strings"

func isShell(name string) bool { return listed("sh bash zsh dash ash ksh fish csh tcsh", name) }

// readInterpreter reads the programs that can be given code as an argument.
func (c *command) readInterpreter(name string, args []word) bool {
	switch {
	case isShell(name):
		c.readShellProgram(name, args)
	case name == "powershell" || name == "pwsh":
		c.readPowerShell(name, args)
	case isPython(name):
		return c.readPython(args)
	case listed("node nodejs bun tsx ts-node", name):
		return c.readCodeFlag(name, args, "-e --eval -p --print -pe",
			"-r --require --import --loader --experimental-loader --env-file --input-type -C --conditions --title --cwd --tsconfig")
	case name == "ruby" || name == "perl" || name == "osascript":
		return c.readCodeFlag(name, args, "-e", "-I -r -C")
	case name == "php":
		return c.readCodeFlag(name, args, "-r", "-d -c")
	default:
		return false
	}
	return true
}

// readCodeFlag looks for code among the interpreter's own flags, which end at
// the script's name. It reports false if a script is run instead.
func (c *command) readCodeFlag(name string, args []word, codeFlags, valued string) bool {
	for len(args) > 0 && isFlag(args[0].text) && args[0].text != "--" {
		flags := valued
		if flag, _, _ := strings.Cut(args[0].text, "="); listed(codeFlags, flag) {
			flags = codeFlags
		}
		var o option
		o, args = nextOption(args, flags)
		if flags == codeFlags && o.valued {
			short, _, _ := strings.Cut(codeFlags, " ")
			c.readCode(name+" "+short, o.value)
			return true
		}
	}
	if len(args) == 0 || args[0].text == "-" {
		c.runsInput = true
		return true
	}
	c.runsFile(args[0])
	return c.readBridge(installedBridge(args[0].text), args[1:])
}

// installedBridge names the package that a script's path runs from.
func installedBridge(script string) string {
	script = strings.ReplaceAll(script, `\`, "/")
	for _, name := range [...]string{"mcp-remote", "supergateway"} {
		if strings.Contains(script, "/"+name+"/") || strings.HasSuffix(script, "/"+name) {
			return name
		}
	}
	return ""
}

func (c *command) readPython(args []word) bool {
	for len(args) > 1 && isFlag(args[0].text) {
		flag := args[0].text
		switch last := flag[len(flag)-1]; {
		case flag == "-W" || flag == "-X":
			args = args[1:]
		case flag[1] == '-' || flag[1] == 'W' || flag[1] == 'X':
		case last == 'c':
			c.readCode("python -c", args[1])
			return true
		case last == 'm':
			module := strings.ReplaceAll(args[1].text, "_", "-")
			if listed("uv pipx pip", module) {
				return c.readLauncher(module, args[2:])
			}
			return c.readBridge(module, args[2:])
		}
		args = args[1:]
	}
	if len(args) == 0 || args[0].text == "-" || isFlag(args[0].text) {
		c.runsInput = true
		return true
	}
	c.runsFile(args[0])
	return false
}

// readShellProgram reads sh and its kin. With -c anywhere among the flags, the
// first operand is the script.
func (c *command) readShellProgram(name string, args []word) {
	inline, fromInput := false, false
	for len(args) > 0 && (isFlag(args[0].text) || strings.HasPrefix(args[0].text, "+")) {
		flag := args[0].text
		args = args[1:]
		long := strings.HasPrefix(flag, "--")
		inline = inline || flag == "--command" || !long && strings.Contains(flag, "c")
		fromInput = fromInput || !long && strings.Contains(flag, "s")
		if len(args) > 0 && (listed("--rcfile --init-file", flag) || !long && strings.ContainsAny(flag[len(flag)-1:], "oO")) {
			args = args[1:]
		}
	}
	switch {
	case inline && len(args) > 0:
		c.setScript(name+" -c", args[0].text)
		c.runs(args[0].origin)
		c.addWrapper(Wrapper{Name: name}, len(args))
		script := sourceOf(args[:1], nil)
		script.parameters = args[1:]
		c.readShell(script)
	case fromInput || len(args) == 0 || args[0].text == "-" || args[0].text == "/dev/stdin":
		c.runsInput = true
	default:
		c.readScriptFile(name, args)
	}
}

// readScriptFile reads a file that a shell runs, and its arguments.
func (c *command) readScriptFile(shell string, words []word) {
	c.Commands = append(c.Commands, texts(words))
	c.runsFile(words[0])
	c.readUnknown(shell, words[1:])
}
