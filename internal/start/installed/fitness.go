package installed

import (
	"cmp"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/download"
)

const placeNames = "npm_config_userconfig UV_CONSTRAINT UV_OVERRIDE UV_CONFIG_FILE UV_FIND_LINKS PIP_CONSTRAINT PIP_CONFIG_FILE PIP_FIND_LINKS"

// ownSettings says which settings of the launcher an installation from a neutral folder would miss.
func ownSettings(m host.Machine, r launch.Recipe, given map[string]string, dir string) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isPlace := slices.Contains(strings.Fields(placeNames), name)
		if name == "npm_config_node_options" || name == "UV_ENV_FILE" || isPlace && launch.IsRelative(given[name]) {
			return fmt.Errorf("only its launcher can follow %s", name)
		}
	}
	if r.Installer != "npm" {
		return nil
	}
	var files []string
	if dir != m.Home {
		files = append(files, filepath.Join(dir, ".npmrc"))
	}
	config := m.Folder("XDG_CONFIG_HOME", ".config")
	switch {
	case r.Launcher == "bunx" && m.Getenv("BUN_CONFIG_REGISTRY") != "":
		return errors.New("only its launcher can follow BUN_CONFIG_REGISTRY")
	case r.Launcher == "bunx":
		files = append(files, filepath.Join(m.Home, ".bunfig.toml"), filepath.Join(config, ".bunfig.toml"), filepath.Join(dir, "bunfig.toml"))
	case !isNPM(r):
		for _, folder := range []string{filepath.Join(config, "pnpm"), filepath.Join(m.Home, "Library/Preferences/pnpm"), filepath.Join(m.Folder("LOCALAPPDATA", "AppData/Local"), "pnpm/config")} {
			files = append(files, filepath.Join(folder, "rc"), filepath.Join(folder, "config.yaml"))
		}
	}
	for _, file := range files {
		if text, _ := document.ReadText(file); strings.Contains(text, "registr") || strings.Contains(text, "scopes") {
			return fmt.Errorf("%s may choose its registry", m.Display(file))
		}
	}
	return nil
}

func isNPM(r launch.Recipe) bool { return r.Launcher == "npx" || r.Launcher == "npm exec" }

// neededScript names an install script that does more than print. That the server lists its tools without it proves
// nothing, as what it builds or downloads may be wanted only by a call.
func neededScript(scripts []download.Script) error {
	const (
		quoted = `(?:'[^'"$\x60\\]*'|\\"[^'"$\x60\\]*\\")`
		prints = `echo(?: [^;&|<>$\x60\n]*)?|exit 0|true|node -e "console\.(?:log|warn|error)\(` + quoted + `\);?"`
	)
	onlyPrints := regexp.MustCompile(`^\s*(?:` + prints + `)(?:\s*(?:&&|\|\||;)\s*(?:` + prints + `))*\s*$`)
	const coreJS = `node -e "try{require('./postinstall')}catch(e){}"`
	banners := map[string]string{"core-js": coreJS, "core-js-pure": coreJS, "protobufjs": "node scripts/postinstall"}
	for _, s := range scripts {
		if !onlyPrints.MatchString(s.Line) && banners[s.Package] != s.Line {
			return fmt.Errorf("%s needs its install script", s.Package)
		}
	}
	return nil
}

// dataInCache names a file that the server has written beside its code in npx's cache. A copy would start without it.
func dataInCache(m host.Machine, r launch.Recipe, files sums) error {
	if !isNPM(r) {
		return nil
	}
	own, dir := "node_modules/"+r.Packages[0].Name, cachedByNPX(m, r)
	if _, err := os.Stat(dir); err != nil {
		return nil
	}
	cached, err := sumsOf(dir)
	for _, name := range cached.unlike(nil) {
		if files[own+"/"+name] != cached[name] && !strings.HasPrefix(name, "node_modules/") {
			return fmt.Errorf("it keeps data beside its code, in %s", m.Display(filepath.Join(dir, name)))
		}
	}
	return err
}

// cachedByNPX is the folder from which npx starts the package.
func cachedByNPX(m host.Machine, r launch.Recipe) string {
	cache := filepath.Join(m.Home, ".npm")
	if m.OS == host.Windows {
		cache = filepath.Join(m.Folder("LOCALAPPDATA", "AppData/Local"), "npm-cache")
	}
	cache = cmp.Or(m.Getenv("npm_config_cache"), m.Getenv("NPM_CONFIG_CACHE"), cache)
	sum := sha512.Sum512([]byte(strings.Join(slices.Sorted(slices.Values(r.Specs)), "\n")))
	return filepath.Join(cache, "_npx", hex.EncodeToString(sum[:8]), "node_modules", r.Packages[0].Name)
}
