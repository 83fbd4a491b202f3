// Package host describes the machine as a value. Only cmd/ asks the real one,
// so no test can reach a developer's own configs.
package host

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// The operating systems whose layouts we know, spelled as in GOOS.
const (
	Linux   = "linux"
	MacOS   = "darwin"
	Windows = "windows"
)

// Machine is everything that mcpvet may know about where it runs.
type Machine struct {
	OS      string
	Home    string
	WorkDir string
	// Project is the folder whose project files count: WorkDir, unless --project names another.
	Project string
	// Environ holds the environment as NAME=value pairs.
	Environ []string
	Now     func() time.Time
	// RealHome is set when Home is a stand-in. Nothing may be read from it.
	RealHome string
	// StandIn turns off system-wide files and the variables that move paths.
	StandIn bool
	// Program is the path of this very program.
	Program string
	// State replaces the usual state folder.
	State string
	// Sealer is nil for a command that has no way to a secret store.
	Sealer Sealer
	// SystemRoot is put before system-wide paths such as /etc.
	SystemRoot string
	// User is set where Home is that of one among all users, whose variables are unknown.
	// CallersState is then the state folder of whoever scans, whose advisories count.
	User, CallersState string
	// Aside is set where Project is one among all that the clients name.
	Aside bool

	// memo is what Once has read.
	memo *sync.Map
}

// WithHome returns the machine with dir standing in for the home folder.
func (m Machine) WithHome(dir string) Machine {
	if !m.StandIn {
		m.RealHome = m.Home
	}
	m.Home, m.StandIn = m.Abs(dir), true
	return m
}

// OfUser returns the machine with a user's home, no project, and none of the caller's variables.
func (m Machine) OfUser(name, home string) Machine {
	m.CallersState = m.StateDir()
	m.User, m.Home, m.WorkDir, m.Project, m.State, m.Sealer = name, home, home, "", "", nil
	m.Environ = []string{"HOME=" + home, "USER=" + name}
	return m
}

// Visit sets one user's or one project's findings apart from the like ones of another. It is "" in a usual scan.
func (m Machine) Visit() (mark string) {
	if m.User != "" {
		mark = "\x00" + m.User
	}
	if m.Aside {
		mark += "\x00" + m.Stored(m.Project)
	}
	return mark
}

// WithProject returns the machine with dir as its project. For "" it stays as it is.
func (m Machine) WithProject(dir string) (Machine, error) {
	if dir == "" {
		return m, nil
	}
	m.Project = Respell(m.Abs(dir), m.WorkDir, m.Home)
	return m, NeedFolder("the project", m.Project)
}

// NeedFolder gives a Mistake unless path is a folder.
func NeedFolder(what, path string) error {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return Mistakef("%s %s is not a folder", what, path)
	}
	return nil
}

// LookupEnv reads a variable. Names ignore case on Windows, and the last setting wins.
func (m Machine) LookupEnv(name string) (value string, set bool) {
	if strings.Contains(name, "=") {
		return "", false
	}
	for i := len(m.Environ) - 1; i >= 0; i-- {
		pair := m.Environ[i]
		// One byte rules out most variables, which counts where there are thousands.
		if len(pair) <= len(name) || pair[len(name)] != '=' {
			continue
		}
		key, value := pair[:len(name)], pair[len(name)+1:]
		if key == name || m.OS == Windows && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Getenv reads a variable, giving "" for an unset one.
func (m Machine) Getenv(name string) string {
	value, _ := m.LookupEnv(name)
	return value
}

// ChildEnviron is the user's environment for a program that we start. A stand-in home stands in for it too.
func (m Machine) ChildEnviron() []string {
	environ := slices.Clone(m.Environ)
	if !m.StandIn {
		return environ
	}
	if m.OS == Windows {
		environ = append(environ, "USERPROFILE="+m.Home)
	}
	return append(environ, "HOME="+m.Home)
}

// Abs resolves a path that the user typed against the working directory.
func (m Machine) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	// On Windows, \x is at the top of the working directory's drive.
	if path != "" && os.IsPathSeparator(path[0]) {
		return filepath.Clean(filepath.VolumeName(m.WorkDir) + path)
	}
	return filepath.Join(m.WorkDir, path)
}

// Display shortens a path for people: relative in the working directory, with ~ in the home folder.
func (m Machine) Display(path string) string {
	inHome, underHome := Within(m.Home, path)
	inWork, underWork := Within(m.WorkDir, path)
	switch {
	case underWork && len(m.WorkDir) > 1 && (!underHome || len(m.WorkDir) > len(m.Home)):
		return inWork
	case underHome:
		return filepath.Join("~", inHome)
	}
	return path
}

// Within reports whether path is dir or lies below it, and gives the rest of the path.
func Within(dir, path string) (rest string, ok bool) {
	if dir == "" {
		return "", false
	}
	if isSameName(path, dir) {
		return ".", true
	}
	dir = strings.TrimSuffix(dir, string(filepath.Separator))
	if len(path) > len(dir) && path[len(dir)] == filepath.Separator && isSameName(path[:len(dir)], dir) {
		return path[len(dir)+1:], true
	}
	return path, false
}

// Holds is Within for a caller that needs no rest.
func Holds(dir, path string) bool {
	_, within := Within(dir, path)
	return within
}

// MayRead reports whether a path that the user did not name keeps out of a real home that has a stand-in.
func (m Machine) MayRead(path string) bool { return Holds(m.Home, path) || !Holds(m.RealHome, path) }

func isSameName(a, b string) bool {
	return a == b || runtime.GOOS == Windows && strings.EqualFold(a, b)
}
