package installed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

const askTimeout = 5 * time.Second

// series is the Node or Python that a copy was installed for.
type series struct {
	// Name is such as "Node 22" or "Python 3.13".
	Name string `json:"name"`
	// Stamp tells one file from another, so that the same one need not be asked again.
	Stamp string `json:"stamp"`
}

// interpreter finds the Node or Python that would run the copy. m has the server's environment.
func (f *folder) interpreter(m host.Machine, r launch.Recipe) (path string, found bool) {
	if f.Ecosystem == launch.PyPI {
		return m.LookPath(f.file(f.Bin, "python"))
	}
	// A package may bring a Node of its own.
	if own, found := m.LookPath(f.file(f.Bin, "node")); found {
		return own, true
	}
	path, found = m.LookPath("node")
	if launcher, _ := m.LookPath(r.Command); !found || host.IsShim(launcher) {
		return download.Beside(m, r.Command, "node")
	}
	return path, true
}

// stampOf gives "" where the file says nothing of what it runs.
func stampOf(interpreter string) string {
	info, err := os.Stat(interpreter)
	if err != nil || host.IsShim(interpreter) {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}

func askSeries(ctx context.Context, interpreter string, l Line) (series, error) {
	question := []string{"-I", "-S", "-c", "import sys; print('Python %d.%d' % sys.version_info[:2])"}
	if strings.HasPrefix(filepath.Base(interpreter), "node") {
		question = []string{"-p", "'Node ' + parseInt(process.versions.node)"}
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	name, err := download.Run(ctx, process.Command{Path: interpreter, Args: question, Env: l.Env, Dir: l.Dir})
	return series{Name: name, Stamp: stampOf(interpreter)}, err
}

// outdated says why the copy does not suit this machine's Node or Python any more, or gives "".
func (f *folder) outdated(ctx context.Context, interpreter string, found bool, l Line) string {
	switch {
	case !found && f.Node:
		return "node is not on its PATH"
	case f.Runtime == nil, found && f.Runtime.Stamp != "" && f.Runtime.Stamp == stampOf(interpreter):
		return ""
	}
	now, err := askSeries(ctx, interpreter, l)
	switch {
	case !found || err != nil:
		return "the " + f.Runtime.Name + " that it was installed for has gone"
	case now.Name != f.Runtime.Name:
		return "it was installed for " + f.Runtime.Name + ", which is now " + now.Name
	}
	return ""
}
