package scan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/model/advisory"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Users scans every user's home as one. The judge must hold no policy of the caller's own.
func Users(clients []string, options Options) (*Scan, error) {
	m := options.Judge.Machine
	if err := known.Check(clients...); err != nil {
		return nil, err
	}
	if m.OS == host.Windows {
		return nil, host.Mistakef("on Windows mcpvet cannot read with another user's rights; run it as each user, and merge the reports")
	}
	users, err := accounts(m)
	if err != nil {
		return nil, err
	}
	whole := finish(&inventory.Inventory{Machine: host.Machine{Now: m.Now}}, &judge.Verdict{Policies: options.Judge.Policy.Files()}, options)
	whole.Report.Extent = &report.Extent{Kind: report.OfHome, Clients: clients}
	if options.AllProjects {
		whole.Report.Extent.Kind = report.OfProjects
	}
	if m.StandIn {
		whole.note("under a stand-in home, --all-users reads that home alone")
	}
	for _, user := range users {
		own := options
		own.Judge.Machine = m.OfUser(user.name, user.home)
		var failed error
		part, err := visit(user, user.home, own, func() (s *Scan) {
			s, failed = Run(inventory.Options{Clients: clients}, own)
			return s
		})
		if err := errors.Join(err, failed); err != nil {
			return nil, err
		}
		part.Report.SetUser(secret.Mask(user.name))
		for i := range part.Report.Findings {
			// It is text for the user's own policy, which this scan leaves out.
			part.Report.Findings[i].Accept = ""
		}
		whole.add(part)
		whole.Report.Users = append(whole.Report.Users, report.User{Name: secret.Mask(user.name), Home: user.home})
	}
	whole.sort()
	return whole, nil
}

// visit reads a folder with an account's rights, so the system itself refuses every path, link and include that
// leads to what the account could not read. A folder that cannot be read that way is an unreadable file.
func visit(user account, folder string, options Options, read func() *Scan) (s *Scan, err error) {
	release := advisory.On(options.Judge.Machine).Hold()
	defer release()
	restore, refused := user.assume()
	defer func() { err = restore() }()
	const remedy = "scan it as someone who may read it; until then its servers are unknown"
	if refused != nil {
		return unreadable(folder, fmt.Errorf("cannot take on its user's rights: %w", refused), remedy, options), nil
	}
	if _, err := os.ReadDir(folder); err != nil {
		if withPath, ok := errors.AsType[*fs.PathError](err); ok {
			err = withPath.Err
		}
		return unreadable(folder, fmt.Errorf("cannot list this folder: %w", err), remedy, options), nil
	}
	return read(), nil
}
