package launch

import (
	"slices"
	"strings"
)

// RunsFolder reports whether the command may take code from its working folder, as python -m and npm run do.
func (l Launch) RunsFolder() bool {
	_, server := l.Unwrap()
	if l.Script != nil || len(server.Words) == 0 {
		return true
	}
	script, folder := l.Files()
	program := ProgramName(server.Words[0])
	isPath := strings.ContainsAny(server.Words[0], `/\`)
	loadsByName := slices.ContainsFunc(server.Words, func(text string) bool {
		flag, _, _ := strings.Cut(text, "=")
		return listed("-m -r --require --import --loader", flag)
	})
	switch {
	case isPath && !isAbsolute(server.Words[0]):
		return true
	case l.Container != nil:
		return false
	case l.Package != nil:
		return slices.ContainsFunc(server.Words, func(text string) bool { return isPython(text) || listed("tsx ts-node", text) })
	case folder != "":
		return !isAbsolute(folder)
	case isRuntime(program):
		return !isAbsolute(script) || loadsByName || listed("uv tsx ts-node", program)
	}
	return listed("npm npx pnpm yarn bunx uvx pipx poetry pipenv pdm hatch pixi conda bundle cargo go make just mvn gradle docker podman docker-compose", program)
}

// isAbsolute takes the paths of every system.
func isAbsolute(path string) bool {
	return strings.IndexAny(path, `/\`) == 0 || len(path) > 2 && path[1] == ':'
}
