package launch

import "strings"

// Files names the script that a runtime on this machine is given, and the folder that it is told to move to first.
// Either is "" where there is none, or where the command line leaves room for doubt.
func (l Launch) Files() (script, folder string) {
	_, server := l.Unwrap()
	if len(server.Words) == 0 || server.Unsplit || server.Joined != "" || server.Script != nil || !isRuntime(ProgramName(server.Words[0])) {
		return "", ""
	}
	for i, text := range server.Words[1:] {
		flag, value, _ := strings.Cut(text, "=")
		before := server.Words[i]
		mayBeValue := isFlag(before) && !strings.Contains(before, "=") && !listed("-u -jar --", before)
		switch {
		case flag == "--directory":
			folder = value
		case before == "--directory":
			folder = text
		case listed("-m -S -C --module --cwd --run", flag) || isURL(text) || mayBeValue && isScript(text):
			return "", folder
		case isFlag(text) || mayBeValue || text == "run" || listed("python python3", text):
		case isScript(text) && !strings.HasPrefix(text, "npm:") && !strings.HasPrefix(text, "jsr:") && !strings.HasPrefix(text, "file:"):
			return text, folder
		default:
			return "", folder
		}
	}
	return "", folder
}

// Served lists the folders of this machine that the reference filesystem server is given.
func (l Launch) Served() []string {
	_, server := l.Unwrap()
	isPackage := server.Package != nil && server.Package.Name == "@modelcontextprotocol/server-filesystem"
	if !isPackage && ProgramName(server.Program) != "mcp-server-filesystem" || len(server.Wrappers) > 0 || server.Container != nil {
		return nil
	}
	return server.Args
}

func isRuntime(name string) bool {
	return isShell(name) || isPython(name) || listed("node nodejs bun deno tsx ts-node ruby perl php java dotnet uv", name)
}

func isScript(text string) bool {
	return hasExtension(text, "js mjs cjs ts mts py sh rb pl php jar dll")
}

// IsNPMSpec reports whether a command is written as only an npm package is: with a scope, or with a version.
func IsNPMSpec(command string) bool {
	name, version := splitAtVersion(command)
	if !only(command, "@/._-") || name == "" {
		return false
	}
	if name[0] == '@' {
		return strings.Count(command, "/") == 1 && strings.Contains(name, "/")
	}
	return !strings.Contains(command, "/") && (version == "latest" || IsExact(NPM, version))
}
