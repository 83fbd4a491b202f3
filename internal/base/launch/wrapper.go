package launch

import (
	"slices"
	"strings"
)

// readWrapper reads the programs whose job is to start another.
func (c *command) readWrapper(name string, args []word) bool {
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
		_, rest := leadingOptions(args, "-u --user -g --group -h --host -p --prompt -C -D --chdir -R -T -U")
		c.wrap(name, c.readAssignments(rest))
	case "exec", "command", "nohup", "setsid", "nice", "stdbuf", "time", "caffeinate", "call", "busybox", "xargs":
		options, rest := leadingOptions(args, "-n -a -i -o -e -I")
		if name != "command" || len(options) == 0 { // command -v only looks
			c.wrap(name, rest)
		}
	case "timeout":
		if _, rest := leadingOptions(args, "-s --signal -k --kill-after"); len(rest) > 0 {
			c.wrap(name, rest[1:])
		}
	case "mise", "op", "doppler", "infisical", "dotenv", "dotenv-cli", "dotenvx", "aws-vault", "bws", "chamber", "devbox":
		dashes := slices.IndexFunc(args, func(w word) bool { return w.text == "--" })
		if dashes < 0 {
			return false
		}
		c.wrap(name, args[dashes+1:])
	default:
		return false
	}
	return true
}

func (c *command) wrap(name string, inner []word) {
	if len(inner) == 0 {
		return
	}
	if name != "exec" && name != "command" && name != "call" { // a shell's own words
		c.Wrappers = append(c.Wrappers, name)
	}
	c.read(inner)
}

func (c *command) readEnv(name string, args []word) {
	options, rest := leadingOptions(args, "-u --unset -C --chdir -S --split-string -P")
	for _, o := range options {
		if o.name != "-S" && o.name != "--split-string" {
			continue
		}
		if fields, err := Split(o.value.text); err == nil {
			rest = append(wordsOf(fields, o.value.arg), rest...)
		}
	}
	if after, ok := subcommand(rest, "-"); ok {
		rest = after
	}
	c.wrap(name, c.readAssignments(rest))
}

func wordsOf(fields []string, arg int) []word {
	words := make([]word, len(fields))
	for i, field := range fields {
		words[i] = word{text: field, arg: arg}
	}
	return words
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
	switch {
	case !direct && len(rest) == 1 && strings.Contains(rest[0].text, " "):
		c.wrapLine("wsl", sourceOf(rest, nil))
	case !direct && hasOperator:
		c.wrapLine("wsl", sourceOf(rest, quoteUnlessOperator))
	default:
		c.wrap("wsl", c.readAssignments(rest))
	}
}

// readSSH reads ssh, which joins its words for the other machine's shell.
func (c *command) readSSH(args []word) {
	const valued = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -R -S -W -w"
	if _, rest := leadingOptions(args, valued); len(rest) > 1 {
		if _, rest = leadingOptions(rest[1:], valued); len(rest) > 0 {
			inner := c.child()
			if inner.wrapLine("ssh", sourceOf(rest, nil)); inner.Package != nil {
				c.adopt(inner)
			} else {
				c.absorb(inner) // the host is part of what runs, so ssh stays the program
			}
		}
	}
}

func (c *command) wrapLine(name string, line source) {
	c.Wrappers = append(c.Wrappers, name)
	c.shellArgv = true
	c.readShell(line)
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
		if i+1 == len(args) || !startsLaunches(programName(w.text)) {
			continue
		}
		tries++
		inner := c.child()
		if inner.read(args[i:]); inner.convincing(afterFlag, args[i+1].text) {
			c.Wrappers = append(c.Wrappers, name)
			c.adopt(inner)
			return
		}
	}
}

func startsLaunches(name string) bool {
	switch name {
	case "npx", "pnpx", "pnx", "bunx", "npm", "pnpm", "yarn", "bun", "deno", "uvx", "uv", "pipx", "docker", "podman", "nerdctl",
		"go", "dnx", "dotnet", "cmd", "powershell", "pwsh", "mcp-remote", "supergateway":
		return true
	}
	return isShell(name)
}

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
	name := strings.ToLower(c.Package.Spec)
	return listed("-y --yes --from", next) || strings.ContainsAny(name, "@=") || strings.Contains(name, "mcp") || strings.Contains(name, "server")
}
