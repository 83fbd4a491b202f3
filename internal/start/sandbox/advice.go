package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// UsualRemedy is for a failure that names nothing.
const UsualRemedy = "a path that it needs in its jail takes guard's --read or --write, and a host --allow-host"

// mostHints is how many paths a failure is blamed on.
const mostHints = 3

// NotEntered is the error for a jail that could not be built, from what bubblewrap has said.
func NotEntered(said string) error {
	said = secret.Printable(strings.Join(strings.Fields(said), " "))
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(said, part) })
	}
	switch {
	case has("RTM_NEWADDR", "setting up uid map"):
		return errors.New("this system forbids the jail, as AppArmor does on Ubuntu 24.04 (" + said + "); install apparmor-profiles, " +
			"copy bwrap-userns-restrict from /usr/share/apparmor/extra-profiles to /etc/apparmor.d, and load it with apparmor_parser -r")
	case has("new namespace", "user namespaces"):
		return errors.New("this system allows no user namespaces (" + said + "); raise user.max_user_namespaces, or set kernel.unprivileged_userns_clone to 1")
	}
	return errors.New("the jail could not be built: " + said)
}

// Works says why no cell can be built on this machine, or gives nil.
func Works(ctx context.Context, m host.Machine) error {
	scratch, err := os.MkdirTemp("", "mcpvet-jail-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	m.State = scratch
	s := Server{Environ: m.Environ}
	s.On, s.Copy.Words = true, []string{"/bin/sh", "-c", ":"}
	c, err := Hold(ctx, m, s)
	if err != nil {
		return err
	}
	defer c.Release()
	if err := try(ctx, "bwrap", c.Command); err != nil {
		return NotEntered(strings.TrimPrefix(err.Error(), "bwrap: "))
	}
	return nil
}

// Allow is the command that lets a server reach those hosts.
func Allow(name string, hosts ...launch.Host) string {
	var flags []string
	for _, h := range hosts {
		flags = append(flags, "--allow-host", h.String())
	}
	return Server{Name: name}.guard(flags...)
}

// Remedy is the command that gives the server what it seems to lack, or "". said is what it wrote when it failed.
func (c *Cell) Remedy(said string) string {
	var flags []string
	for _, refusal := range c.gateway.refusals() {
		flags = append(flags, "--allow-host", refusal.Host.String())
	}
	missing := slices.Compact(c.missingPaths(said))
	flag := "--read"
	if strings.Contains(strings.ToLower(said), "read-only file system") {
		flag = "--write"
	}
	for _, path := range missing[:min(len(missing), mostHints)] {
		flags = append(flags, flag, path)
	}
	if flags == nil {
		return ""
	}
	return c.server.guard(flags...)
}

// missingPaths finds the paths in a text that lead to something outside, which the jail does not show or lets not be written.
func (c *Cell) missingPaths(said string) (paths []string) {
	if said == "" {
		return nil
	}
	isQuote := func(r rune) bool { return strings.ContainsRune("'\"\x60\n", r) }
	isBreak := func(r rune) bool { return isQuote(r) || unicode.IsSpace(r) || strings.ContainsRune(":,;()[]", r) }
	cannotWrite := strings.Contains(strings.ToLower(said), "read-only file system")
	for _, word := range slices.Concat(strings.FieldsFunc(said, isQuote), strings.FieldsFunc(said, isBreak)) {
		if rest, inHome := host.Within(cellHome, word); inHome {
			word = filepath.Join(c.machine.Home, rest)
		} else if !filepath.IsAbs(word) && strings.ContainsAny(word, "./") {
			word = filepath.Join(c.server.Copy.Dir, word)
		}
		if _, err := os.Stat(word); err != nil && cannotWrite {
			word = filepath.Dir(word)
		}
		path, err := filepath.EvalSymlinks(word)
		if err != nil || !filepath.IsAbs(path) || isKernelFolder(path) || holdsAny(path, homeFolders(c.machine)) || slices.Contains(paths, path) {
			continue
		}
		if access := c.view.access(path); access == absent || access == readOnly && cannotWrite && !IsSystems(path) {
			paths = append(paths, path)
		}
	}
	return append(paths, c.view.unfollowed...)
}

// IsSystems reports whether every jail shows a path.
func IsSystems(path string) bool { return liesIn(path, systemFiles(false)) }
