package host

import (
	"os"
	"path/filepath"
)

// PathVariable reads a variable that moves a path, such as CODEX_HOME. A stand-in home turns all of them off.
func (m Machine) PathVariable(name string) string {
	value := m.Getenv(name)
	if m.StandIn || value == "" {
		return ""
	}
	return m.Abs(value)
}

// Folder is the folder that variable names, or else the given one under the home folder.
func (m Machine) Folder(variable, underHome string) string {
	if moved := m.PathVariable(variable); moved != "" {
		return moved
	}
	return filepath.Join(m.Home, underHome)
}

// AppDir is where desktop applications keep their settings.
func (m Machine) AppDir() string {
	switch m.OS {
	case MacOS:
		return filepath.Join(m.Home, "Library/Application Support")
	case Windows:
		return m.Folder("APPDATA", "AppData/Roaming")
	}
	return m.Folder("XDG_CONFIG_HOME", ".config")
}

// StateDir is where mcpvet keeps backups, the journal, probe results and the user's catalog entries.
func (m Machine) StateDir() string {
	switch moved := m.PathVariable("XDG_STATE_HOME"); {
	case m.State != "":
		return m.State
	case moved != "":
		return filepath.Join(moved, "mcpvet")
	case m.OS == MacOS:
		return filepath.Join(m.AppDir(), "mcpvet")
	case m.OS == Windows:
		return filepath.Join(m.Folder("LOCALAPPDATA", "AppData/Local"), "mcpvet/state")
	}
	return filepath.Join(m.Home, ".local/state/mcpvet")
}

// CacheDir is where mcpvet keeps what it can fetch again.
func (m Machine) CacheDir() string {
	switch m.OS {
	case MacOS:
		return filepath.Join(m.Home, "Library/Caches/mcpvet")
	case Windows:
		return filepath.Join(m.Folder("LOCALAPPDATA", "AppData/Local"), "mcpvet/cache")
	}
	return filepath.Join(m.Folder("XDG_CACHE_HOME", ".cache"), "mcpvet")
}

// ConfigDir is where the user's own policy lies, on every system.
func (m Machine) ConfigDir() string {
	return filepath.Join(m.Folder("XDG_CONFIG_HOME", ".config"), "mcpvet")
}

// IsFolder reports whether a path is a folder, or a link to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
