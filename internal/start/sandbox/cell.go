package sandbox

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// What a cell has of its own lies apart from every path of the user's. No mount point is then in the server's hands.
const (
	cellFolder = "/jail"
	cellHome   = cellFolder + "/home"
	cellDoor   = cellFolder + "/mcpvet"
)

// jailsFolder lies in the state folder.
const jailsFolder = "jails"

// Server is one that stays installed, and is to start in its jail. It holds secrets.
type Server struct {
	Name string
	launch.Jail
	// Copy is what would start outside, and Environ the variables before its launcher's were added.
	Copy    installed.Start
	Environ []string
	// ForClient is set for a real run, after which no data is taken over from outside any more.
	ForClient bool
	// Refused, if set, hears once of each host that the server is denied.
	Refused func(Refusal)
}

// Cell is a server's jail, ready to be started any number of times. It must be released.
type Cell struct {
	// Command has no secret among its arguments or variables.
	Command process.Command

	server  Server
	machine host.Machine
	view    *view
	gateway *gateway
	private installed.Private
	// entered tells whether a start has got inside.
	entered chan bool
}

// Folder holds what lasts of a server's jail: its home, and its package with the data beside that.
func Folder(m host.Machine, name string) string {
	readable := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return '-'
		}
		return r
	}, name)
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(m.StateDir(), jailsFolder, fmt.Sprintf("%.40s-%x", readable, sum[:8]))
}

// HasHeldAny reports whether a server has ever been jailed here.
func HasHeldAny(m host.Machine) bool { return host.IsFolder(filepath.Join(m.StateDir(), jailsFolder)) }

// CodeFolder is the part of that for the package.
func CodeFolder(m host.Machine, name string) string { return filepath.Join(Folder(m, name), "code") }

// WhyNot says why no jail of ours can hold a command on this system, or gives nil.
func WhyNot(m host.Machine, l launch.Launch) error {
	switch {
	case m.OS != host.Linux:
		return errors.New("the jail needs Linux; here, run the server in a container, or guard it without --jail")
	case l.Container != nil:
		return errors.New("it runs in a container, whose engine a jail must not reach; limit it with the engine's own flags, such as --network none and --read-only")
	}
	return nil
}

// Hold makes a server's cell, or says why there can be none. m's WorkDir is where the client starts it.
func Hold(ctx context.Context, m host.Machine, s Server) (*Cell, error) {
	if err := s.check(m); err != nil {
		return nil, err
	}
	folder := Folder(m, s.Name)
	if err := store.MakeFolders(filepath.Join(folder, "home"), 0o700); err != nil {
		return nil, fmt.Errorf("cannot make its private home: %w", err)
	}
	v, err := newView(m, s)
	if err != nil {
		return nil, err
	}
	outside := v.trusted(m, s)
	bwrap, err := findBwrap(outside)
	if err != nil {
		return nil, err
	}
	job, err := v.showProgram(ctx, outside, s.Copy.Line)
	if err != nil {
		return nil, err
	}
	c := &Cell{server: s, machine: m, view: v, gateway: newGateway(m, s), entered: make(chan bool, 1)}
	c.private, err = s.Copy.Private(ctx, m, CodeFolder(m, s.Name), s.ForClient)
	if err != nil {
		return nil, fmt.Errorf("cannot give it a copy of its package: %w", err)
	}
	v.showOurs(c.private.Root, c.private.Root, readOnly)
	v.showOurs(c.private.Own, c.private.Place, writable)
	o := c.order(job)
	mounts, err := v.arguments(&o)
	if err != nil {
		c.Release()
		return nil, err
	}
	mounts = append(mounts, "--bind", filepath.Join(folder, "home"), cellHome, "--ro-bind", m.Program, cellDoor)
	c.Command = c.command(bwrap, mounts, o)
	return c, nil
}

func (s Server) check(m host.Machine) error {
	l := launch.Parse(s.Copy.Words[0], s.Copy.Words[1:])
	if err := errors.Join(s.Check(), WhyNot(m, l)); err != nil {
		return err
	}
	switch {
	case !filepath.IsAbs(m.StateDir()):
		return errors.New("a jail needs a state folder for its private home; pass --state")
	case l.Package == nil || s.Copy.Direct:
		return nil
	case !l.Pinned:
		return fmt.Errorf("%s cannot download in a jail, and only a pinned package is installed; pin it with mcpvet fix, and then run %s", l.Launcher, s.guard())
	case s.Copy.FallBack != "":
		return fmt.Errorf("%s, and %s cannot download in a jail; %s installs it afresh", s.Copy.FallBack, l.Launcher, s.guard())
	}
	return fmt.Errorf("it can have no installed copy, and %s cannot download in a jail; %s says why", l.Launcher, s.guard())
}

func (s Server) guard(flags ...string) string {
	return launch.Join(append([]string{"mcpvet", "guard", s.Name}, flags...))
}

// Entered waits until a start is inside the jail, and reports false if it has ended before.
func (c *Cell) Entered(ctx context.Context) bool {
	select {
	case inside := <-c.entered:
		return inside
	case <-ctx.Done():
		return false
	}
}

// Refusals lists the hosts that the server has been denied.
func (c *Cell) Refusals() []Refusal { return c.gateway.refusals() }

// Release lets go of the package's copy, once the server has ended.
func (c *Cell) Release() {
	if c != nil {
		c.private.Release()
	}
}

// order is what the jail's first program is told.
func (c *Cell) order(job Job) order {
	s, v := c.server, c.view
	words := slices.Concat([]string{job.Program}, job.Args)
	o := order{Dir: v.workDir(s.Copy.Dir, s.Copy.Words), Links: v.homeLinks(), Doors: c.gateway.doors()}
	for _, word := range words {
		o.Words = append(o.Words, []byte(v.keepMeaning(word)))
	}
	for _, pair := range s.variables(job, v.keepMeaning) {
		o.Env = append(o.Env, []byte(pair))
	}
	return o
}

// variables are the entry's own, its launcher's, and harmless basics. own may change a value of the entry's.
func (s Server) variables(job Job, own func(string) string) []string {
	set := map[string]string{"HOME": cellHome, "USER": "sandbox", "LOGNAME": "sandbox", "SHELL": "/bin/sh", "NO_PROXY": "localhost,127.0.0.1,::1"}
	for _, pair := range s.Copy.Env {
		switch name, value, _ := strings.Cut(pair, "="); {
		case strings.HasSuffix(strings.ToUpper(name), "_PROXY") && slices.Contains([]string{"HTTP", "HTTPS", "ALL", "NO"}, strings.ToUpper(name[:len(name)-len("_PROXY")])):
			// These count outside.
		case slices.Contains(s.Env, name):
			set[name] = own(value)
		case name == "PATH", isBasic(name), !slices.Contains(s.Environ, pair):
			set[name] = value
		}
	}
	set["PATH"] = searchPath(append(job.Path, filepath.SplitList(set["PATH"])...))
	set["no_proxy"] = set["NO_PROXY"]
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		set[name] = "http://" + proxyDoor
	}
	var pairs []string
	for name, value := range set {
		pairs = append(pairs, name+"="+value)
	}
	slices.Sort(pairs)
	return pairs
}

func isBasic(name string) bool {
	return slices.Contains([]string{"LANG", "LANGUAGE", "TERM", "TZ", "NO_COLOR"}, name) || strings.HasPrefix(name, "LC_")
}
