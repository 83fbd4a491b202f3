package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
)

// IndexVariables are the variables with which uv and pip take packages from another index.
func IndexVariables() []string {
	return []string{"UV_DEFAULT_INDEX", "UV_INDEX", "UV_INDEX_URL", "UV_EXTRA_INDEX_URL", "UV_FIND_LINKS", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"}
}

// An installer is the user's settings for uv or for pip. Neither reads a project's when it runs a tool.
type installer struct {
	isPip bool
	// extras are asked before standard, which is PyPI if it is "".
	extras   []string
	standard string
	// hasLinks is set where packages may also come from folders or pages, which are not looked at. With noIndex, they come from nowhere else.
	hasLinks, noIndex              bool
	prerelease, cutoff, resolution string
	way                            way
	unread                         error
}

func (in installer) namesAnIndex() bool {
	return in.standard != "" || len(in.extras) > 0 || in.hasLinks || in.noIndex || in.unread != nil
}

// systemFiles are turned off by a stand-in home.
func systemFiles(m host.Machine, onWindows string, elsewhere ...string) (paths []string) {
	switch {
	case m.StandIn:
		return nil
	case m.OS == host.Windows:
		return []string{filepath.Join(m.SystemRoot, cmp.Or(m.Getenv("ProgramData"), `C:\ProgramData`), onWindows)}
	}
	for _, path := range elsewhere {
		paths = append(paths, filepath.Join(m.SystemRoot, path))
	}
	return paths
}

// readUV follows https://docs.astral.sh/uv/concepts/configuration-files/
func readUV(m host.Machine) installer {
	in := installer{
		standard: uvIndex(m, cmp.Or(m.Getenv("UV_DEFAULT_INDEX"), m.Getenv("UV_INDEX_URL"))), hasLinks: m.Getenv("UV_FIND_LINKS") != "",
		prerelease: m.Getenv("UV_PRERELEASE"), cutoff: m.Getenv("UV_EXCLUDE_NEWER"), resolution: m.Getenv("UV_RESOLUTION"),
	}
	for _, index := range strings.Fields(m.Getenv("UV_INDEX") + " " + m.Getenv("UV_EXTRA_INDEX_URL")) {
		in.extras = append(in.extras, uvIndex(m, index))
	}
	own := m.Folder("XDG_CONFIG_HOME", ".config")
	if m.OS == host.Windows {
		own = m.AppDir()
	}
	files := append([]string{filepath.Join(own, "uv/uv.toml")}, systemFiles(m, "uv/uv.toml", "/etc/xdg/uv/uv.toml", "/etc/uv/uv.toml")...)
	if named := m.Getenv("UV_CONFIG_FILE"); named != "" && !isOffLimits(m, m.Abs(named)) {
		files = []string{m.Abs(named)}
	} else if isOn(m.Getenv("UV_NO_CONFIG")) {
		files = nil
	}
	for _, path := range files {
		doc, err := document.Read(path, document.TOML)
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			in.unread = fmt.Errorf("cannot read %s: %w", m.Display(path), err)
		default:
			in.addUVFile(m, doc.Root)
		}
	}
	return in
}

// addUVFile adds a file that yields to those before it.
func (in *installer) addUVFile(m host.Machine, root *document.Node) {
	for _, index := range root.Get("index").Elements() {
		address := withUVLogin(m, index.Get("name").Scalar(), index.Get("url").Scalar())
		switch {
		case index.Get("format").Scalar() == "flat":
			in.hasLinks = true
		case index.Get("explicit").IsTrue():
			// Only a project's own sources can name it.
		case index.Get("default").IsTrue():
			in.standard = cmp.Or(in.standard, address)
		default:
			in.extras = append(in.extras, address)
		}
	}
	in.extras, in.standard = append(in.extras, root.Get("extra-index-url").Strings()...), cmp.Or(in.standard, root.Get("index-url").Scalar())
	in.hasLinks = in.hasLinks || len(root.Get("find-links").Elements()) > 0
	in.noIndex = in.noIndex || root.Get("no-index").IsTrue()
	in.prerelease, in.resolution = cmp.Or(in.prerelease, root.Get("prerelease").Scalar()), cmp.Or(in.resolution, root.Get("resolution").Scalar())
	in.cutoff = cmp.Or(in.cutoff, root.Get("exclude-newer").Scalar())
}

// uvIndex reads URL or NAME=URL.
func uvIndex(m host.Machine, text string) string {
	if name, address, isNamed := strings.Cut(text, "="); isNamed && !strings.Contains(name, ":") {
		return withUVLogin(m, name, address)
	}
	return text
}

func withUVLogin(m host.Machine, name, address string) string {
	lead := "UV_INDEX_" + strings.ToUpper(strings.NewReplacer("-", "_", ".", "_").Replace(name))
	user, password := m.Getenv(lead+"_USERNAME"), m.Getenv(lead+"_PASSWORD")
	parsed, err := url.Parse(address)
	if err != nil || user+password == "" {
		return address
	}
	parsed.User = url.UserPassword(user, password)
	return parsed.String()
}

func isOn(text string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(text))
}

// readPip follows https://pip.pypa.io/en/stable/topics/configuration/
func readPip(m host.Machine) installer {
	files := systemFiles(m, "pip/pip.ini", "/etc/xdg/pip/pip.conf", "/etc/pip.conf", "/Library/Application Support/pip/pip.conf")
	own := []string{filepath.Join(m.Home, ".pip/pip.conf"), filepath.Join(m.Folder("XDG_CONFIG_HOME", ".config"), "pip/pip.conf"), filepath.Join(m.AppDir(), "pip/pip.conf")}
	if m.OS == host.Windows {
		own = []string{filepath.Join(m.Home, "pip/pip.ini"), filepath.Join(m.AppDir(), "pip/pip.ini")}
	}
	switch named := m.Getenv("PIP_CONFIG_FILE"); {
	case named == os.DevNull:
		files, own = nil, nil
	case named != "" && !isOffLimits(m, m.Abs(named)):
		own = []string{m.Abs(named)}
	}
	in, settings := installer{isPip: true}, map[string]string{}
	for _, path := range append(files, own...) {
		text, err := document.ReadText(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			in.unread = fmt.Errorf("cannot read %s: %w", m.Display(path), err)
		}
		parsePipConf(text, settings)
	}
	get := func(key string) string {
		return strings.TrimSpace(cmp.Or(m.Getenv("PIP_"+strings.ToUpper(strings.ReplaceAll(key, "-", "_"))), settings["install."+key], settings["global."+key]))
	}
	in.standard, in.extras, in.hasLinks = get("index-url"), strings.Fields(get("extra-index-url")), get("find-links") != ""
	in.noIndex = isOn(get("no-index"))
	if isOn(get("pre")) {
		in.prerelease = "allow"
	}
	var certificates []byte
	if file := get("cert"); file != "" {
		certificates, _ = readRoots(pathIn(m, file)) // without them, the index's certificate is not trusted, and that is said
	}
	in.way.client = newHTTPClient(m, clientSettings{proxy: get("proxy"), certificates: certificates})
	return in
}

// parsePipConf adds settings as SECTION.KEY. An indented line goes on with the value before it.
func parsePipConf(text string, settings map[string]string) {
	section, key, keyIndent := "", "", 0
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		bare, indent := strings.TrimSpace(line), len(line)-len(strings.TrimLeft(line, " \t"))
		switch at := strings.IndexAny(bare, "=:"); {
		case bare == "" || bare[0] == '#' || bare[0] == ';':
		case key != "" && indent > keyIndent:
			settings[key] += "\n" + bare
		case bare[0] == '[':
			section, key = strings.Trim(bare, "[]"), ""
		case at > 0:
			key, keyIndent = section+"."+strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(bare[:at])), "_", "-"), "--"), indent
			settings[key] = bare[at+1:]
		}
	}
}
