package launch

import (
	"path"
	"slices"
	"strings"
)

// This file tells a script that only sets the stage for one program from one that could fetch or hide something.
// It lists what is harmless, so whatever it does not know counts against the script.

// stageCommands move, set variables, test, print or filter, in any shell. A command is its leading words.
var stageCommands = []string{
	"cd", "chdir", "pushd", "popd", "set-location", "pwd", "dirname", "basename", "realpath", "readlink", "mkdir", "chcp",
	"set", "setlocal", "unset", "export", "umask", "ulimit", "exec", "command", "which", "test", "[", "true", "false", ":", "exit", "sleep",
	"echo", "printf", "printenv", "date", "hostname", "grep", "tr", "cut", "head", "tail", "jq", "xargs", "id", "whoami", "uname",
	"git rev-parse", "brew --prefix", "npm root", "npm prefix", "go env",
	"nvm use", "fnm use", "conda activate", "mamba activate", "micromamba activate", "pyenv shell", "activate",
	"npm run", "pnpm run", "pnpm build", "yarn build", "bun run build", "go build", "cargo build", "dotnet build", "make", "tsc",
}

// secretReaders print one of the user's own secrets.
var secretReaders = []string{
	"op read", "op item get", "pass", "gopass", "bw get", "rbw get", "lpass show", "secret-tool lookup", "keyring get",
	"security find-generic-password", "security find-internet-password", "vault kv get", "vault read", "doppler secrets get",
	"infisical secrets get", "sops -d", "sops --decrypt", "gpg -d", "gpg --decrypt", "gh auth token", "az account get-access-token",
	"az keyvault secret show", "gcloud auth print-access-token", "gcloud auth print-identity-token", "gcloud secrets versions access",
	"gcloud auth application-default print-access-token", "aws secretsmanager get-secret-value", "aws ssm get-parameter",
}

// environmentPrinters print the variables of a tool chain, for eval.
var environmentPrinters = []string{
	"direnv export", "fnm env", "mise env", "mise activate", "pyenv init", "rbenv init", "brew shellenv", "conda shell.bash hook",
	"aws configure export-credentials",
}

// isRoutine reports whether the script starts one program at most, and the rest only prepares for it.
func (s *script) isRoutine() bool {
	programs := slices.DeleteFunc(slices.Clone(s.commands), (*command).setsStage)
	if len(programs) > 1 || slices.ContainsFunc(s.asides, func(c *command) bool { return !c.setsStage() }) {
		return false
	}
	return len(programs) == 0 || programs[0].isOpenlyStarted()
}

func (c *command) setsStage() bool {
	name := ProgramName(c.Program)
	// In another folder, a program of a familiar name could be anything.
	isInstalled := listed(". /bin /usr/bin /usr/local/bin /opt/homebrew/bin", path.Dir(c.Program)) && !strings.HasPrefix(c.Program, "./")
	if len(c.Wrappers) > 0 || c.Package != nil || !isInstalled {
		return false
	}
	switch name {
	case "source", ".":
		return len(c.Args) > 0 && !isComputed(c.Args[0]) && !isLog(c.Args[0])
	case "eval":
		inner, _ := strings.CutPrefix(strings.Join(c.Args, " "), "$(")
		line, after, closed := strings.Cut(inner, ")")
		return closed && after == "" && !strings.ContainsAny(line, ";&|`$\n") && opensWithAny(path.Base(line), environmentPrinters)
	case "tee":
		return !slices.ContainsFunc(c.Args, func(arg string) bool { return !isFlag(arg) && !isLog(arg) })
	case "cat", "get-content":
		return !slices.ContainsFunc(c.Args, isLoginFile)
	}
	line := strings.Join(append([]string{name}, c.Args...), " ")
	return opensWithAny(line, stageCommands, secretReaders, environmentPrinters) && !slices.ContainsFunc(c.Args, isLoginFile)
}

// isOpenlyStarted reports whether the script shows which program this is, and hands nothing that it read to an address.
func (c *command) isOpenlyStarted() bool {
	isLookedUp := strings.HasPrefix(c.Program, "$(which ") || strings.HasPrefix(c.Program, "$(command -v ")
	sends := func(arg string) bool {
		return isURL(arg) && (strings.Contains(arg, "$(") || strings.Contains(arg, "`"))
	}
	return c.output == ordinary && !c.runsInput && !listed("eval source . iex invoke-expression", ProgramName(c.Program)) &&
		(isLookedUp || !strings.ContainsAny(ProgramName(c.Program), "$`%")) && !slices.ContainsFunc(c.Args, sends)
}

func opensWithAny(line string, lists ...[]string) bool {
	return slices.ContainsFunc(slices.Concat(lists...), func(start string) bool { return strings.HasPrefix(line+" ", start+" ") })
}

// isComputed reports whether a file is another command's output, or takes its name from one.
func isComputed(file string) bool {
	return strings.HasPrefix(file, "<(") || strings.HasSuffix(file, ")") || strings.HasSuffix(file, "`") || strings.HasPrefix(file, "/dev/") || file == "-"
}

// isLog reports whether writing to a target changes nothing that will be run or read as a setting.
func isLog(target string) bool {
	return listed("/dev/null /dev/stderr /dev/stdout nul $null - 1 2", strings.ToLower(target)) || hasExtension(target, "log out err")
}

// isLoginFile matches the keys to the user's other accounts, which no server's launch has a reason to print.
func isLoginFile(file string) bool {
	return slices.ContainsFunc([]string{".ssh", ".aws/", ".gnupg", ".kube/", ".netrc", "/etc/passwd", "/etc/shadow"}, func(part string) bool {
		return strings.Contains(file, part)
	})
}
