package target

import (
	"errors"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// OfPackage gives the target for a package that a command line downloads. It fails for git and other sources.
// Unlike Parse it keeps a range, such as ^1.2, as the version: resolve it before it goes on a command line.
func OfPackage(p launch.Package) (Target, error) {
	switch p.Ecosystem {
	case launch.OCI:
		return Parse("oci:" + p.Spec)
	case launch.NPM, launch.PyPI:
		t, err := Parse(p.Ecosystem + ":" + p.Name)
		t.Version = p.Version
		if launch.IsExact(p.Ecosystem, p.Version) {
			t.Version = strings.TrimLeft(p.Version, "=v")
		}
		return t, err
	case launch.Git:
		return Target{}, errors.New("a package from git has no registry to check it against")
	}
	return Target{}, errors.New("it comes from neither npm, PyPI nor an image registry")
}

// Command is the usual way to start a package or image: with npx, with uvx, or in a container that gets no
// privileges and only the named variables. args are the server's own. It is nil for any other target.
func (t Target) Command(variables, args []string) []string {
	var runner []string
	switch t.Kind {
	case NPM:
		runner = []string{"npx", "-y"}
	case PyPI:
		runner = []string{"uvx"}
	case OCI:
		runner = []string{"docker", "run", "-i", "--rm", "--cap-drop", "ALL", "--security-opt", "no-new-privileges"}
		for _, name := range variables {
			runner = append(runner, "-e", name)
		}
	default:
		return nil
	}
	return append(append(runner, t.Spec()), args...)
}
