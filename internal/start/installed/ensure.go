package installed

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/start/download"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

// installTimeout bounds one installation, with the wait for another mcpvet that is at the same one.
const installTimeout = 10 * time.Minute

// Request asks for a copy of what a line runs.
type Request struct {
	Line
	// Own holds the NAME=value pairs that the entry itself sets.
	Own []string
	// Offline takes only a copy that is there.
	Offline bool
	// Vet asks a further source whether a release is malware, and gives the error of Malware.
	Vet func(context.Context, []launch.Package) error
	// Try starts the copy, and says what is wrong with it. In doubt, it must show the same tools as its launcher.
	Try func(ctx context.Context, direct Line, inDoubt bool) error
}

// ErrUntried is Try's answer where the server does not start through its launcher either.
var ErrUntried = errors.New("the server does not start, so a copy cannot be tried")

// ErrOffline is the answer where an installation is due.
var ErrOffline = errors.New("--offline installs nothing")

// unfit marks a reason that trying again would not change.
type unfit struct{ error }

func (u unfit) Unwrap() error { return u.error }

// Ensure leaves a sound copy in the store, which Prune spares until the Start is released. An error says why the
// server keeps its launcher; with ErrMalware, why it must not start at all.
func Ensure(ctx context.Context, m host.Machine, request Request) (Start, error) {
	in, err := newInstallation(m, request)
	if err != nil {
		return Start{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	unlock, err := lockKey(ctx, m, in.key)
	if err != nil {
		return Start{}, err
	}
	defer unlock()
	copies := in.copies()
	start, err := in.reuse(ctx, copies)
	switch {
	case start.Direct, err != nil && !errors.Is(err, ErrMalware):
		return start, err
	case request.Offline:
		return start, cmp.Or(err, ErrOffline)
	}
	fresh, errFresh := in.afresh(ctx, copies)
	if errFresh != nil && !isVerdict(errFresh) {
		return fresh, cmp.Or(err, errFresh)
	}
	return fresh, errFresh
}

// isVerdict tells what was found out about a package from a failure to find out.
func isVerdict(err error) bool {
	_, isUnfit := errors.AsType[unfit](err)
	return isUnfit || errors.Is(err, ErrMalware) || errors.Is(err, download.ErrNeedsBuild)
}

// Vet finds out which releases a copy would hold, and says whether one is malware. It installs nothing.
func Vet(ctx context.Context, m host.Machine, request Request) error {
	in, err := newInstallation(m, request)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "mcpvet-resolve-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	_, err = download.Freeze(ctx, download.Order{Recipe: in.recipe, Machine: in.installer, Dir: dir, Vet: in.vet, OnlyVet: true})
	return err
}

// lockKey keeps other installations of a key, and Prune, away. Keys share lock files, which are never deleted.
func lockKey(ctx context.Context, m host.Machine, key string) (unlock func(), err error) {
	return store.Lock(ctx, filepath.Join(root(m), "locks", key[:2]))
}

// An installation is one request on its way to a copy.
type installation struct {
	Request
	recipe launch.Recipe
	key    string
	// server has the environment that the server gets. The installer also gets the user's, with its proxy and logins.
	server, installer host.Machine
	given             map[string]string
	sources           sources
	known             *advisory.Known
}

func newInstallation(m host.Machine, request Request) (*installation, error) {
	r, err := request.recipe()
	if err != nil {
		return nil, err
	}
	in := &installation{Request: request, recipe: r, key: keyOf(r), server: request.machine(m, r), installer: m, known: advisory.On(m)}
	in.installer.Environ = slices.Concat(m.ChildEnviron(), in.server.Environ)
	in.given = settingsIn(m, r.Installer, in.installer.Environ)
	own := Line{Env: request.Own}.machine(m, r)
	in.sources = sourcesOf(in.given, settingsIn(m, r.Installer, own.Environ))
	return in, ownSettings(in.installer, r, in.given, request.Dir)
}

func (in *installation) vet(ctx context.Context, releases []launch.Package) error {
	err := knownMalware(in.known, releases)
	if err == nil && in.Vet != nil {
		err = in.Vet(ctx, releases)
	}
	return err
}

// copies lists those that the entry would start from in any client.
func (in *installation) copies() []*folder {
	return slices.DeleteFunc(fitting(in.server, in.key, in.given), func(f *folder) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(f.Sources.Own)), func(name string) bool { return in.sources.Own[name] == "" })
	})
}

// reuse takes a copy that is sound. It retires each that is not, so that the launcher can stand in if no new one is to be
// had. One with malware goes on refusing to start.
func (in *installation) reuse(ctx context.Context, copies []*folder) (Start, error) {
	for _, f := range copies {
		start, err := f.start(ctx, in.server, in.known, in.recipe, in.Line)
		if start.Direct {
			err = cmp.Or(in.vet(ctx, f.parse(f.Releases)), f.check())
		}
		switch {
		case errors.Is(err, ErrMalware):
			return Start{}, cmp.Or(f.decline(err), err)
		case in.known.Err() != nil:
			// The copy is not at fault.
			return Start{}, in.known.Err()
		case err == nil && start.Direct:
			return in.retry(ctx, start)
		case err == nil && f.OnlyJailed != "" && !in.Jailed:
			return Start{}, errors.New(f.OnlyJailed)
		case err == nil && f.Declined != "" && in.Offline:
			return Start{}, errors.New(f.Declined)
		}
		if err := f.retire(); err != nil {
			return Start{}, err
		}
	}
	return Start{}, nil
}

// retry tries a copy that has been tried before, perhaps with other arguments.
func (in *installation) retry(ctx context.Context, start Start) (Start, error) {
	err := in.Try(ctx, start.Line, false)
	switch {
	case ctx.Err() != nil:
		return Start{}, ctx.Err()
	case err != nil && !errors.Is(err, ErrUntried):
		return Start{}, cmp.Or(start.folder.decline(err), err)
	}
	start.hold, _ = start.folder.use()
	return start, nil
}

// decline records why no server starts from the folder.
func (f *folder) decline(why error) error {
	if errors.Is(why, ErrMalware) {
		f.Malware = strings.TrimPrefix(why.Error(), ErrMalware.Error()+": ")
	} else {
		f.Declined = probe.Result{}.Line(why.Error())
	}
	return f.publish()
}
