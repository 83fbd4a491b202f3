package judge

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/judge/policy"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Baseline is the findings of an earlier report. A nil one holds nothing.
type Baseline map[baselineKey][]report.Finding

type baselineKey struct{ machine, fingerprint string }

// readBaseline reads the JSON of a scan, a merge, a probe or an audit. Only in a merged report does it matter which
// machine had a finding.
func readBaseline(path string) (Baseline, error) {
	r, err := ReadReport(path)
	for _, kind := range []string{"probe", "audit"} {
		var judged report.Judged
		if err == nil {
			break
		}
		if found, unfit := store.Load(path, kind, 1, &judged); found && unfit == nil {
			r, err = &report.Report{Findings: judged.Findings}, nil
		}
	}
	if err != nil {
		return nil, err
	}
	b := Baseline{}
	hashLaunches(r)
	for _, f := range r.Findings {
		key := baselineKey{fingerprint: f.Fingerprint}
		if len(r.Machines) > 0 {
			key.machine = f.Machine
		}
		b[key] = append(b[key], f)
	}
	return b, nil
}

// holds reports whether the finding was known. One that has grown worse is new, and so is one whose fingerprint has
// stayed while the version, the script or the policy's objection has changed.
func (b Baseline) holds(f report.Finding) bool {
	isSame := func(old report.Finding) bool {
		return old.Severity >= f.Severity && (old.Launch == f.Launch || old.Launch == "" || f.Launch == "") &&
			(!rule.ByID(f.Rule).Is(rule.Team) || policy.Unsigned(old.Message) == policy.Unsigned(f.Message))
	}
	return f.Fingerprint != "" &&
		(slices.ContainsFunc(b[baselineKey{"", f.Fingerprint}], isSame) || slices.ContainsFunc(b[baselineKey{f.Machine, f.Fingerprint}], isSame))
}

// hashLaunches gives the findings of an older report what its servers' rows say that they ran.
func hashLaunches(r *report.Report) {
	places := map[string]host.Machine{}
	for _, origin := range append([]report.Origin{{Machine: string(r.Machine), Home: r.Home, Project: r.Project}}, r.Machines...) {
		places[origin.Machine] = host.Machine{Home: string(origin.Home), Project: string(origin.Project)}
	}
	for i, owners := range r.Owners() {
		if f := &r.Findings[i]; f.Launch == "" && f.Server != "" && len(owners) > 0 && rule.ByID(f.Rule).Is(rule.OfLaunch) {
			s := r.Servers[owners[0]]
			f.Launch = LaunchHash(places[s.Machine], string(s.Command), s.Args)
		}
	}
}

// LaunchHash stands for the releases that a masked command line downloads, or else for its words. It stays behind
// a wrapper, with stored secrets, and in another checkout. It is "" for a hosted server.
func LaunchHash(m host.Machine, command string, args []string) string {
	if command == "" {
		return ""
	}
	_, l := launch.Parse(command, args).Unwrap()
	var words []string
	for _, pkg := range l.Packages() {
		words = append(words, pkg.Key(), pkg.Version)
	}
	switch {
	case l.Package == nil && l.RemoteURL != "":
		return ""
	case l.Package == nil || l.Script != nil || len(l.Dangers) > 0:
		words = nil
		for _, word := range l.Words {
			words = append(words, withoutFolders(m, secret.HideStored(word)))
		}
	}
	sum := sha256.Sum256([]byte(strings.Join(words, "\x00")))
	return hex.EncodeToString(sum[:8])
}

func withoutFolders(m host.Machine, word string) string {
	if m.Project != "" && !host.Holds(m.Project, m.Home) {
		word = strings.ReplaceAll(word, m.Project, ".")
	}
	if m.Home != "" {
		word = strings.ReplaceAll(word, m.Home, "~")
	}
	return word
}

// ReadReport reads the JSON report of a scan or a merge. Its errors name the file and never quote it.
// Anyone may have written the report, so its texts must be masked before they are shown.
func ReadReport(path string) (*report.Report, error) {
	r := &report.Report{}
	found, err := store.Load(path, "report", 1, r)
	switch {
	case !found:
		return nil, errors.New("there is no file " + path)
	case err != nil && isJSONLines(path):
		return nil, errors.New(path + ": this is JSON Lines; give the report of mcpvet export --json")
	case err != nil:
		return nil, err
	case r.Servers == nil || r.Findings == nil:
		return nil, errors.New(path + ": the report lacks its servers or its findings")
	}
	for i, f := range r.Findings {
		if f.Rule == "" || f.Severity == 0 {
			return nil, fmt.Errorf("%s: finding %d lacks its rule or its severity", path, i+1)
		}
	}
	return r, nil
}

func isJSONLines(path string) bool {
	data, _ := document.ReadFile(path)
	return bytes.Contains(data[:min(len(data), 64)], []byte("mcpvet.entry/"))
}
