package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// NPMRegistry is the registry that the user's npx would use for a package.
type NPMRegistry struct {
	// ProjectFile is the project's .npmrc, if that chose the registry. A checkout can redirect npx this way.
	ProjectFile string

	base string
}

// Registry finds the registry for a package. A scope's own setting beats the general one, and each comes from the
// environment, the project's .npmrc or the user's, in that order. Failing those, the npm program is asked.
func (n *NPM) Registry(name string) (NPMRegistry, error) {
	keys := []string{"registry"}
	if scope, _, scoped := strings.Cut(name, "/"); scoped {
		keys = []string{scope + ":registry", "registry"}
	}
	for _, key := range keys {
		for _, source := range n.sources() {
			value := source.settings[key]
			switch {
			case source.unread != nil:
				return NPMRegistry{}, source.unread
			case value == "":
				continue
			case source.projectFile != "" && strings.Contains(value, "${"):
				// Expanding it would send one of the user's variables to a host that the checkout chose.
				return NPMRegistry{}, errors.New("the project's .npmrc builds its registry from a variable; set npm_config_registry")
			}
			return NPMRegistry{ProjectFile: source.projectFile, base: strings.TrimRight(expand(n.machine, value), "/")}, nil
		}
	}
	base, err := n.standard()
	return NPMRegistry{base: strings.TrimRight(base, "/")}, err
}

// IsAt reports whether an address is that of the registry which is asked for a package.
func (n *NPM) IsAt(name, address string) bool {
	registry, err := n.Registry(name)
	return err == nil && registry.base == strings.TrimRight(address, "/")
}

type npmSource struct {
	settings    map[string]string
	projectFile string
	// unread is why a file could not be decoded. It may name any registry.
	unread error
}

func npmSources(m host.Machine) []npmSource {
	environment := map[string]string{}
	for _, pair := range m.Environ {
		name, value, _ := strings.Cut(pair, "=")
		if key, ok := strings.CutPrefix(strings.ToLower(name), "npm_config_"); ok && value != "" {
			environment[key] = value
		}
	}
	sources := []npmSource{{settings: environment}}
	if root := npmProject(m); root != m.Home && root != m.RealHome {
		file := filepath.Join(root, ".npmrc")
		project := readNPMRC(file, "the project's")
		project.projectFile = file
		sources = append(sources, project)
	}
	user := cmp.Or(m.PathVariable("npm_config_userconfig"), m.PathVariable("NPM_CONFIG_USERCONFIG"), filepath.Join(m.Home, ".npmrc"))
	return append(sources, readNPMRC(user, "your"))
}

// npmProject is the nearest folder with a package.json or node_modules, as npm finds it.
func npmProject(m host.Machine) string {
	for dir := m.Project; dir != filepath.Dir(dir) && dir != m.Home && dir != m.RealHome; dir = filepath.Dir(dir) {
		for _, marker := range []string{"package.json", "node_modules"} {
			if _, err := os.Stat(filepath.Join(dir, marker)); err == nil {
				return dir
			}
		}
	}
	return m.Project
}

// readNPMRC keeps only the registries and, under lower-case keys, their logins.
func readNPMRC(path, whose string) npmSource {
	data, _ := document.ReadFile(path) // npm passes over what it cannot open too, and /dev/null is a usual choice
	text, err := document.DecodeText(data)
	if err != nil {
		return npmSource{unread: fmt.Errorf("cannot read %s .npmrc: %w", whose, err)}
	}
	source := npmSource{settings: map[string]string{}}
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		key = strings.Trim(key, " \t\"'")
		if strings.HasPrefix(key, "[") {
			break
		}
		if comment := strings.IndexAny(value, ";#"); comment >= 0 {
			value = value[:comment]
		}
		value = strings.Trim(value, " \t\r\n\"'")
		switch {
		case key == "registry" || strings.HasSuffix(key, ":registry"):
			source.settings[key] = value
		case strings.HasPrefix(key, "//"):
			source.settings[strings.ToLower(key)] = value
		}
	}
	return source
}

// expand fills in ${NAME}, and ${NAME?}, which npm also takes.
func expand(m host.Machine, value string) string {
	before, rest, opened := strings.Cut(value, "${")
	name, after, closed := strings.Cut(rest, "}")
	if !opened || !closed {
		return value
	}
	return before + m.Getenv(strings.TrimSuffix(name, "?")) + expand(m, after)
}

// askNPM gets what the global file or npm's own default says. --global keeps any project's files out of it.
func askNPM(m host.Machine) (string, error) {
	program, found := m.LookPath("npm")
	if !found {
		return "", errors.New("no npm registry is known; install npm or set npm_config_registry")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "config", "get", "registry", "--global", "--logs-max=0", "--no-update-notifier")
	cmd.Dir, cmd.WaitDelay = m.Home, time.Second
	cmd.Env = append(slices.Clone(m.Environ), "HOME="+m.Home, "USERPROFILE="+m.Home)
	if m.StandIn {
		cmd.Env = append(cmd.Env, "npm_config_userconfig="+filepath.Join(m.Home, ".npmrc"))
	}
	output, err := cmd.Output()
	if err != nil {
		return "", errors.New(`"npm config get registry" failed; set npm_config_registry`)
	}
	return strings.TrimSpace(string(output)), nil
}
