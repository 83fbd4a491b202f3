package launch

import "strings"

const goValued = `-C -p -tags -ldflags -gcflags -asmflags -gccgoflags -mod -modfile -overlay -pgo -pkgdir -toolexec -exec
	-buildmode -compiler -installsuffix -covermode -coverpkg`

// readGo reads "go run". Without a version, the current module decides.
func (c *command) readGo(args []word) {
	_, rest := leadingOptions(args, goValued)
	rest, ok := subcommand(rest, "run")
	if !ok {
		return
	}
	options, rest := leadingOptions(rest, goValued)
	if len(rest) == 0 || isLocalPath(rest[0].text) {
		return
	}
	name, version, ok := strings.Cut(rest[0].text, "@")
	if !ok || name == "" {
		return
	}
	c.Package, c.Launcher, c.Args = newPackage(Other, name, version, rest[0]), "go run", texts(rest[1:])
	c.keepOptions(options...)
}
