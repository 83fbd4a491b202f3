package edit

import (
	"context"
	"slices"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/verify"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/installed"
	"github.com/mcpvet/mcpvet/internal/start/sandbox"
)

// Stock keeps the package store in step with the guarded entries.
type Stock struct {
	Verifier *verify.Verifier
	DryRun   bool
	// Jails, if set, tells the entries that are to be jailed.
	Jails func(*inventory.Server) bool

	mu     sync.Mutex
	notes  []string
	copies []*configured.Copy
	vetted map[string]error
}

// Notes say what has become of each package.
func (s *Stock) Notes() []string { return s.notes }

func (s *Stock) note(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = lists.AppendNew(s.notes, secret.Mask(text))
}

func (s *Stock) installing() configured.Installing {
	return configured.Installing{DryRun: s.DryRun, Offline: s.Verifier.Offline, Vet: s.askOSV, Jails: s.Jails}
}

// askOSV stops nothing for want of an answer, as the launcher would not have asked at all.
func (s *Stock) askOSV(ctx context.Context, releases []launch.Package) error {
	malicious, err := s.Verifier.AmongReleases(ctx, releases)
	if malicious != nil {
		return installed.Malware(malicious.Package, malicious.ID)
	}
	if err != nil {
		s.note("dependencies were checked only against the built-in and stored advisories: " + oneLine(err))
	}
	return nil
}

// ForGuard installs the packages of the requested entries that can be guarded.
func (s *Stock) ForGuard(ctx context.Context, request configured.Request) error {
	if _, err := lastingPath(request.Judge.Machine); err != nil {
		return err
	}
	return s.install(ctx, request, func(entry *inventory.Server) bool {
		isRequested := len(request.Names) == 0 || slices.Contains(request.Names, entry.Name)
		return isRequested && foreign(entry) == "" && entry.WhyNoRun() == "" && !losesMCPRemote(request.Judge.Machine, entry)
	})
}

// ForChanged installs the packages of the guarded entries whose command lines were not among those before.
func (s *Stock) ForChanged(ctx context.Context, request configured.Request, before []launch.Launch) error {
	return s.install(ctx, request, func(entry *inventory.Server) bool {
		return (entry.IsLocked() || entry.Jail().On) && !entry.Checkout && !IsAmong(entry.Merged().Launch, before)
	})
}

// Stranded lists the command lines of the jailed entries that lack the installed copy of their package.
func Stranded(ctx context.Context, m host.Machine) (launches []launch.Launch) {
	if !sandbox.HasHeldAny(m) {
		return nil
	}
	for _, entry := range inventory.Load(m, inventory.Options{}).Servers {
		if configured.IsStranded(ctx, m, entry) {
			launches = append(launches, entry.Merged().Launch)
		}
	}
	return launches
}

// ForStranded installs the packages of the entries with those command lines.
func (s *Stock) ForStranded(ctx context.Context, request configured.Request, stranded []launch.Launch) error {
	return s.install(ctx, request, func(entry *inventory.Server) bool { return IsAmong(entry.Merged().Launch, stranded) })
}

// IsAmong compares command lines word by word.
func IsAmong(l launch.Launch, launches []launch.Launch) bool {
	return slices.ContainsFunc(launches, func(other launch.Launch) bool { return slices.Equal(other.Words, l.Words) })
}

func (s *Stock) install(ctx context.Context, request configured.Request, takes func(*inventory.Server) bool) (err error) {
	var entries []*inventory.Server
	for _, entry := range request.Inventory.Servers {
		if takes(entry) && entry.Launch.Package != nil {
			entries = append(entries, entry.Alone())
		}
	}
	if len(entries) == 0 {
		return nil
	}
	s.copies, err = request.Install(ctx, entries, s.installing())
	for _, c := range s.copies {
		name, l := c.Entry.Label(), c.Entry.Launch
		switch {
		case c.Malware:
			s.note(name + " must not start: " + c.Err.Error())
		case c.Err != nil && (c.Entry.Jail().On || s.Jails != nil && s.Jails(c.Entry)):
			s.note(name + " has no installed copy, without which it does not start in a jail: " + c.Err.Error())
		case c.Unwell != nil:
			s.note(name + " is installed, and fails in the jail that it has had so far: " + lists.JoinFilled("; ", c.Unwell.Detail, c.Unwell.Remedy))
		case c.Err != nil:
			s.note(name + " keeps its launcher, " + l.Launcher + ": " + c.Err.Error())
		case s.DryRun:
			s.note(name + ": " + c.Entry.Mask(l.Package.Spec) + " would be installed and tried, to start without " + l.Launcher)
		default:
			s.note(name + ": " + c.Entry.Mask(l.Package.Spec) + " is installed, and behind the guard starts without " + l.Launcher)
		}
	}
	return err
}

// Report puts what the stock has found into the change. A guarded entry with malware is probed no more, so it is refused here.
func (e *Editor) Report(s *Stock) {
	e.note(s.notes...)
	for _, c := range s.copies {
		if c.Malware && c.Entry.IsLocked() {
			e.leaveOut(c.Entry.Label(), c.Entry.Client.ID, c.Err.Error())
		}
	}
}

// Broken names an entry that cannot start, for malware or for want of a copy in its jail, or gives "".
func (s *Stock) Broken() string {
	for _, c := range s.copies {
		if c.Malware || c.Err != nil && c.Entry.Jail().On {
			return c.Entry.Label()
		}
	}
	return ""
}

// Release lets the copies be pruned. Until then they are safe, although no entry may name them yet.
func (s *Stock) Release() {
	for _, c := range s.copies {
		c.Release()
	}
}

// againstDependencies refuses the planned form of a guarded entry that would depend on known malware.
func (r *updating) againstDependencies(ctx context.Context, planned *inventory.Server) error {
	s := r.Stock
	if s == nil || planned == nil || !planned.IsLocked() || planned.Checkout {
		return nil
	}
	if s.vetted == nil {
		s.vetted = map[string]error{}
	}
	key := launch.Join(planned.Launch.Words)
	if _, known := s.vetted[key]; !known {
		s.vetted[key] = configured.VetDependencies(ctx, r.machine, planned, s.installing())
	}
	if err := s.vetted[key]; err != nil {
		return refusef("the new release is refused: %v", err)
	}
	return nil
}
