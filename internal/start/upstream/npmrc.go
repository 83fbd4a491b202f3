package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// NPMRegistry is the registry that the user's npx would use for a package.
type NPMRegistry struct {
	// ProjectFile is the project's .npmrc, if that chose the registry or the way to it. A checkout can redirect npx so.
	ProjectFile string
	// Unchecked is set where the user has told npm to take any certificate.
	Unchecked bool

	base string
	way  way
}

// Registry finds the registry for a package. A scope's own setting beats the general one, and each comes from the
// environment, the project's .npmrc, the user's or the global one, in that order. Failing those, the npm program is asked.
func (n *NPM) Registry(name string) (NPMRegistry, error) {
	keys := []string{"registry"}
	if scope, _, scoped := strings.Cut(name, "/"); scoped {
		keys = []string{scope + ":registry", "registry"}
	}
	chosen, err := n.setting(keys...)
	if chosen.text == "" && err == nil {
		chosen.text, err = n.standard()
	}
	if err != nil {
		return NPMRegistry{}, err
	}
	way, err := n.way()
	return NPMRegistry{cmp.Or(chosen.projectFile, way.projectFile), way.isUnchecked, strings.TrimRight(chosen.text, "/"), way}, err
}

// IsAt reports whether an address is that of the registry which is asked for a package.
func (n *NPM) IsAt(name, address string) bool {
	registry, err := n.Registry(name)
	return err == nil && registry.base == strings.TrimRight(address, "/")
}

type npmSetting struct {
	key, text string
	// projectFile is set if the project gave it.
	projectFile string
}

// setting gives the first of the keys that has a value. In each, null or false is as none, and hides a later source's.
func (n *NPM) setting(keys ...string) (npmSetting, error) {
	for _, key := range keys {
		for _, source := range n.sources() {
			value := source.settings[key]
			switch {
			case source.unread != nil:
				return npmSetting{}, source.unread
			case value == "":
				continue
			case source.projectFile != "" && strings.Contains(value, "${"):
				// Expanding it would send one of the user's variables to a host that the checkout chose.
				return npmSetting{}, fmt.Errorf("the project's .npmrc builds its %s from a variable; set npm_config_%[1]s", key[strings.IndexByte(key, ':')+1:])
			case value != "null" && value != "false":
				return npmSetting{key, expand(n.machine, value), source.projectFile}, nil
			}
			break
		}
	}
	return npmSetting{}, nil
}

// findWay reads how npm reaches its registries.
func (n *NPM) findWay() (way, error) {
	proxy, errProxy := n.setting("https-proxy", "proxy")
	exempt, errExempt := n.setting("noproxy")
	trusted, errTrusted := n.setting("cafile", "ca")
	if err := cmp.Or(errProxy, errExempt, errTrusted); err != nil {
		return way{}, err
	}
	w := way{projectFile: cmp.Or(proxy.projectFile, trusted.projectFile), isUnchecked: n.ownSetting("strict-ssl") == "false"}
	// With a proxy and a certificate of its own, a checkout could read what is sent.
	w.isExposed = proxy.projectFile != "" && (trusted.projectFile != "" || w.isUnchecked)
	certificates := []byte(trusted.text)
	if trusted.key == "cafile" {
		certificates, _ = readRoots(pathIn(n.machine, trusted.text)) // npm passes over a file that is not there
	}
	w.client = newHTTPClient(n.machine, clientSettings{proxy.text, exempt.text, certificates, w.isUnchecked})
	return w, nil
}

// pathIn resolves a path that a settings file gives.
func pathIn(m host.Machine, path string) string {
	if rest, inHome := strings.CutPrefix(filepath.ToSlash(path), "~/"); inHome {
		return filepath.Join(m.Home, rest)
	}
	return m.Abs(path)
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
		if key, ok := npmKey(name); ok && value != "" {
			environment[key] = value
		}
	}
	sources := []npmSource{{settings: environment}}
	if root := npmProject(m); root != m.Home && root != m.RealHome {
		file := filepath.Join(root, ".npmrc")
		sources = append(sources, readNPMRC(m, file, "the project's .npmrc", file))
	}
	userFile := filepath.Join(m.Home, ".npmrc")
	if moved := environment["userconfig"]; moved != "" && !m.StandIn {
		userFile = pathIn(m, moved)
	}
	user, builtIn := readNPMRC(m, userFile, "your .npmrc", ""), npmSource{}
	if dir := npmFolder(m); dir != "" {
		builtIn = readNPMRC(m, filepath.Join(dir, "npmrc"), "npm's own npmrc", "")
	}
	global := readNPMRC(m, npmGlobalFile(m, sources[0], user, builtIn), "the global npmrc", "")
	return append(sources, user, global, builtIn)
}

// npmKey is the setting that a variable gives.
func npmKey(variable string) (key string, ok bool) {
	key, ok = strings.CutPrefix(strings.ToLower(variable), "npm_config_")
	if ok && key != "" && key[0] != '/' {
		key = key[:1] + strings.ReplaceAll(key[1:], "_", "-")
	}
	return key, ok
}

// npmFolder is where npm is installed, or "" if the program on the PATH does not show that.
func npmFolder(m host.Machine) string {
	program, found := m.LookPath("npm")
	program, err := filepath.EvalSymlinks(program)
	switch {
	case !found || err != nil:
		return ""
	case filepath.Base(program) == "npm-cli.js":
		return filepath.Dir(filepath.Dir(program))
	case m.OS == host.Windows && !host.IsShim(program):
		return filepath.Join(filepath.Dir(program), "node_modules/npm")
	}
	return ""
}

// npmGlobalFile is named outright, or lies under npm's prefix, which by default is Node's.
func npmGlobalFile(m host.Machine, sources ...npmSource) string {
	given := func(key string) string {
		for _, source := range sources {
			if value := source.settings[key]; value != "" {
				return pathIn(m, expand(m, value))
			}
		}
		return ""
	}
	file, prefix := given("globalconfig"), cmp.Or(given("prefix"), m.Getenv("PREFIX"))
	node, hasNode := m.LookPath("node")
	switch {
	case file != "":
		return file
	case prefix != "":
	case !hasNode:
		return ""
	case npmFolder(m) == "":
		// A version manager stands in front of it.
		file, _ = askNPM(m, "globalconfig")
		return file
	default:
		node, _ = filepath.EvalSymlinks(node)
		prefix = filepath.Dir(node)
		if m.OS != host.Windows {
			prefix = filepath.Dir(prefix)
		}
	}
	return filepath.Join(prefix, "etc/npmrc")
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

func readNPMRC(m host.Machine, path, which, projectFile string) npmSource {
	source := npmSource{projectFile: projectFile}
	if projectFile == "" && isOffLimits(m, path) {
		return source
	}
	data, _ := document.ReadFile(path) // npm passes over what it cannot open too, and /dev/null is a usual choice
	text, err := document.DecodeText(data)
	if err != nil {
		source.unread = fmt.Errorf("cannot read %s: %w", which, err)
	}
	source.settings = parseNPMRC(string(text))
	for key, value := range source.settings {
		if filled := strings.ToLower(expand(m, key)); projectFile == "" && strings.Contains(key, "${") && !strings.Contains(filled, "${") {
			source.settings[filled] = value
		}
	}
	return source
}

// isOffLimits reports whether a file lies in the real home while another stands in for it.
func isOffLimits(m host.Machine, path string) bool { return !filepath.IsAbs(path) || !m.MayRead(path) }

// askNPM gets a setting from the npm program. --global keeps any project's files out of it.
func askNPM(m host.Machine, key string) (string, error) {
	if _, found := m.LookPath("npm"); !found {
		return "", errors.New("no npm registry is known; install npm or set npm_config_registry")
	}
	args := []string{"config", "get", key, "--global", "--logs-max=0", "--no-update-notifier"}
	if m.StandIn {
		args = append(args, "--userconfig="+filepath.Join(m.Home, ".npmrc"))
	}
	value := askProgram(m, "npm", args...)
	if value == "" {
		return "", errors.New(`"npm config get registry" failed; set npm_config_registry`)
	}
	return value, nil
}
