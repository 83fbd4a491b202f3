package launch

import (
	"slices"
	"strings"
)

// readWrapper reads the programs whose job is to start another.
func (c *command) readWrapper(name string, args []word) bool {
	plain := Wrapper{Name: name, Traits: Transparent | KeepsPath}
	switch name {
	case "cmd":
		c.readCmd(args)
	case "wsl":
		c.readWSL(args)
	case "ssh":
		c.readSSH(args)
	case "env", "cross-env":
		c.readEnv(name, args)
	case "sudo", "doas", "pkexec", "gsudo":
		c.warn(runsSudo)
		options, rest := leadingOptions(args, "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U")
		c.wrap(Wrapper{Name: name, Place: valueOf(options, "-u --user")}, c.readAssignments(rest))
	case "exec", "command", "call": // a shell's own words
		options, rest := leadingOptions(args, "-a")
		if name != "command" || len(options) == 0 { // command -v only looks
			c.read(rest)
		}
	case "busybox", "xargs":
		_, rest := leadingOptions(args, "-n -a -i -o -e -I")
		c.wrap(Wrapper{Name: name}, rest)
	case "nohup", "setsid", "nice", "stdbuf", "time":
		_, rest := leadingOptions(args, "-n -i -o -e")
		c.wrap(plain, rest)
	case "caffeinate":
		_, rest := leadingOptions(args, "-t -w")
		c.wrap(plain, rest)
	case "timeout":
		if _, rest := leadingOptions(args, "-s --signal -k --kill-after"); len(rest) > 0 {
			c.wrap(plain, rest[1:])
		}
	case "mcpvet":
		return c.readGuard(args)
	case "op":
		// Without a file of its own it only fills in the variables that it is given.
		inner := afterRun(args, "--env-file --environment --environments --account --config --session")
		if slices.ContainsFunc(args[:len(args)-len(inner)], func(w word) bool { return strings.HasPrefix(w.text, "--env") }) {
			plain.Traits |= SuppliesEnv
		}
		return c.wrap(plain, inner)
	case "doppler", "infisical", "aws-vault", "bws", "chamber":
		plain.Traits |= SuppliesEnv
		inner := afterRun(args, "--command -c --config -p --project -t --token -e --env --path --projectId --project-id --domain --tags --scope")
		if name == "infisical" {
			return c.wrap(plain, inner) || c.wrapFlag(plain, "-c --command")
		}
		return c.wrap(plain, inner) || c.wrapFlag(plain, "--command")
	case "dotenv", "dotenv-cli":
		inner := afterFlags(args, "-e -f --file -v")
		if rest, ok := subcommand(inner, "run"); ok {
			inner = afterFlags(rest, "")
		}
		return c.wrap(Wrapper{Name: name, Traits: Transparent | SuppliesEnv}, inner)
	case "dotenvx":
		return c.wrap(Wrapper{Name: name, Traits: Transparent | SuppliesEnv}, afterRun(args, ""))
	case "devbox":
		return c.wrap(Wrapper{Name: name, Traits: Transparent}, afterRun(args, "-c --config -e --env --env-file --environment"))
	case "mise":
		return c.readMise(args)
	default:
		return false
	}
	return true
}

func afterDashes(args []word) []word {
	if dashes := slices.Index(texts(args), "--"); dashes >= 0 {
		return args[dashes+1:]
	}
	return nil
}

// afterFlags finds the command in "[flags] [--] COMMAND". An unknown flag may take a value, so after one the dashes decide.
func afterFlags(args []word, valued string) []word {
	options, rest := leadingOptions(args, valued)
	if n := len(options); n > 0 && !options[n-1].valued && !listed("--no-masking --jail --locked", options[n-1].name) && afterDashes(args) != nil {
		return afterDashes(args)
	}
	return rest
}

// afterRun finds the command of a run subcommand, or else what follows the dashes.
func afterRun(args []word, valued string) []word {
	_, operands := leadingOptions(args, valued)
	if rest, ok := subcommand(operands, "run"); ok {
		return afterFlags(rest, valued)
	}
	return afterDashes(args)
}

// readMise reads mise exec, which is a launcher where one of its tools is a package.
func (c *command) readMise(args []word) bool {
	if _, runsTask := subcommand(args, "run"); runsTask {
		return false // what follows the dashes is a task's arguments
	}
	rest, inner := afterDashes(args), c.child()
	for _, tool := range args[:len(args)-len(rest)] {
		backend, spec, _ := strings.Cut(tool.text, ":")
		switch tool.text = spec; backend {
		case "npm":
			c.download(npmPackage(tool))
		case "pipx":
			c.download(pythonPackage(tool, "@"))
		}
	}
	mise := Wrapper{Name: "mise", Traits: Transparent}
	if !inner.wrap(mise, rest) && !inner.wrapFlag(mise, "-c --command") {
		return false
	}
	if c.Package != nil {
		c.Launcher, c.Args, inner.Wrappers[0].Inner = "mise exec", inner.Args, nil
		c.keepCommandName(inner.Program)
	}
	c.adopt(inner)
	return true
}

// wrapFlag reads the line that one of the flags hands to a shell, and reports whether there is one.
func (c *command) wrapFlag(w Wrapper, flags string) bool {
	at := slices.IndexFunc(c.words, func(w word) bool { return listed(flags, strings.Split(w.text, "=")[0]) })
	if at < 0 {
		return false
	}
	line, after := nextOption(c.words[at:], flags)
	inner := c.child()
	inner.readShell(sourceOf([]word{line.value}, nil))
	if len(inner.Chains) > 0 {
		c.setScript(w.Name+" "+line.name, line.value.text)
	}
	// A line that needs no shell runs the same after dashes, where another can take its place.
	words, _ := Split(line.value.text)
	if len(words) > 0 && only(words[0], "_./-") && words[0] != "exec" && !strings.ContainsAny(line.value.text, "$`~*") {
		w.Inner = words
	}
	w.Words, w.Arg = append(texts(slices.Concat(c.words[:at], after)), "--"), c.words[0].arg
	c.Wrappers = append(c.Wrappers, w)
	c.adopt(inner)
	return true
}

// readGuard reads mcpvet run, and reports false for mcpvet's other commands.
func (c *command) readGuard(args []word) bool {
	run := slices.IndexFunc(args, func(w word) bool { return w.text == "run" || w.text == "--" })
	if run < 0 || args[run].text != "run" || run > 0 && !isFlag(args[0].text) {
		return false
	}
	inner := afterFlags(args[run+1:], "--state --name --tools --read --write --allow-host --keep-env --url --header --transport --home --project --policy")
	return c.wrap(Wrapper{Name: "mcpvet", Traits: Transparent | KeepsPath | Guard}, inner) || c.readBridge("mcpvet", args)
}

// wrap reads the command that a wrapper starts, and reports whether there is one.
func (c *command) wrap(w Wrapper, inner []word) bool {
	if len(inner) == 0 {
		return false
	}
	// With env -S, the command is inside one of the wrapper's own words.
	if w.Has(Transparent) && len(inner) < len(c.words) && slices.Equal(inner, c.words[len(c.words)-len(inner):]) {
		w.Inner = texts(inner)
	}
	c.addWrapper(w, len(inner))
	c.read(inner)
	return true
}

// addWrapper records the program being read as a wrapper, whose last words are those of what it starts.
func (c *command) addWrapper(w Wrapper, started int) {
	w.Words, w.Arg = texts(c.words[:max(1, len(c.words)-started)]), c.words[0].arg
	c.Wrappers = append(c.Wrappers, w)
}

func (c *command) readEnv(name string, args []word) {
	options, rest := leadingOptions(args, "-u --unset -C --chdir -S --split-string -P")
	for _, o := range options {
		if o.name != "-S" && o.name != "--split-string" {
			continue
		}
		fields, _ := Split(o.value.text) // a line that is no simple command has none
		var words []word
		for _, field := range fields {
			words = append(words, word{text: field, arg: o.value.arg})
		}
		rest = append(words, rest...)
	}
	after, clears := subcommand(rest, "-")
	if clears {
		rest = after
	}
	rest = c.readAssignments(rest)
	w := Wrapper{Name: name, Traits: Transparent}
	setsPath := slices.ContainsFunc(c.Env, func(v Variable) bool { return strings.EqualFold(v.Name, "PATH") })
	if len(options) == 0 && !clears && !setsPath {
		w.Traits |= KeepsPath
	}
	c.wrap(w, rest)
}

// readAssignments takes the NAME=value words that open a command.
func (c *command) readAssignments(words []word) []word {
	for len(words) > 0 {
		name, value, ok := strings.Cut(words[0].text, "=")
		if !ok || name == "" || !only(name, "_.-") || isFlag(name) {
			break
		}
		c.Env = append(c.Env, Variable{Name: name, Value: value})
		words = words[1:]
	}
	return words
}

// readWSL reads wsl, which hands its words to a shell unless told --exec.
func (c *command) readWSL(args []word) {
	if after, ok := subcommand(args, "~"); ok {
		args = after
	}
	options, rest := leadingOptions(args, "-d --distribution --distribution-id -u --user --cd --shell-type")
	direct := slices.ContainsFunc(options, func(o option) bool { return o.name == "-e" || o.name == "--exec" || o.value.text == "none" })
	hasOperator := slices.ContainsFunc(rest, func(w word) bool { return isOperator(w.text) })
	wsl := Wrapper{Name: "wsl", Traits: ShellWords, Place: valueOf(options, "-d --distribution --distribution-id")}
	switch {
	case !direct && len(rest) == 1 && strings.Contains(rest[0].text, " "):
		c.wrapLine(wsl, rest, nil)
	case !direct && hasOperator:
		c.wrapLine(wsl, rest, quoteUnlessOperator)
	default:
		c.wrap(wsl, c.readAssignments(rest))
	}
}

// readSSH reads ssh, which joins its words for the other machine's shell.
func (c *command) readSSH(args []word) {
	const valued = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w"
	_, operands := leadingOptions(args, valued)
	if len(operands) < 2 {
		return
	}
	_, rest := leadingOptions(operands[1:], valued)
	if len(rest) == 0 {
		return
	}
	inner := c.child()
	inner.wrapLine(Wrapper{Name: "ssh", Traits: ShellWords, Place: operands[0].text}, rest, nil)
	if inner.Package != nil {
		c.adopt(inner)
	} else {
		c.absorb(inner) // the host is part of what runs, so ssh stays the program
	}
}

// wrapLine reads words that a wrapper joins for a shell, each through quote unless that is nil.
func (c *command) wrapLine(w Wrapper, words []word, quote func(string) string) {
	c.addWrapper(w, len(words))
	c.shellArgv = true
	c.readShell(sourceOf(words, quote))
}

// readUnknown looks for a launch among the arguments of a program that is not
// known: version managers, secret stores and proxies all start one that way.
func (c *command) readUnknown(name string, args []word) {
	afterFlag, tries := false, 0
	for i, w := range args {
		if isOperator(w.text) || tries == 4 {
			return
		}
		if isFlag(w.text) {
			afterFlag = w.text != "--"
			continue
		}
		if i+1 == len(args) || !startsLaunches(ProgramName(w.text)) {
			continue
		}
		tries++
		inner := c.child()
		inner.read(args[i:])
		if inner.convincing(afterFlag, args[i+1].text) {
			c.addWrapper(Wrapper{Name: name}, len(args)-i)
			c.adopt(inner)
			return
		}
	}
}

const launchStarters = `npx pnpx pnx bunx npm pnpm yarn bun deno uvx uv uvenv jbang pipx docker podman nerdctl go dnx dotnet
	cmd powershell pwsh mcp-remote supergateway mcpvet`

func startsLaunches(name string) bool { return listed(launchStarters, name) || isShell(name) }

// convincing reports whether words found among a program's arguments are a
// launch. After a flag a launcher's name may be a mere value, as in
// --allow npx node, so it takes more.
func (c *command) convincing(afterFlag bool, next string) bool {
	if c.Package == nil {
		return c.Script != nil || c.RemoteURL != ""
	}
	if !afterFlag || strings.Contains(c.Launcher, " ") || c.Container != nil || c.Script != nil {
		return !strings.HasSuffix(c.Launcher, "install")
	}
	return listed("-y --yes --from", next) || containsAny(strings.ToLower(c.Package.Spec), "@", "=", "mcp", "server")
}
