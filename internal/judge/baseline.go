package judge

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// Baseline is the findings of an earlier report. A nil one holds nothing.
type Baseline map[baselineKey]rule.Severity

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
	for _, f := range r.Findings {
		key := baselineKey{fingerprint: f.Fingerprint}
		if len(r.Machines) > 0 {
			key.machine = f.Machine
		}
		b[key] = max(b[key], f.Severity)
	}
	return b, nil
}

// holds reports whether the finding was known. One that has grown worse is new.
func (b Baseline) holds(f report.Finding) bool {
	return f.Fingerprint != "" && max(b[baselineKey{"", f.Fingerprint}], b[baselineKey{f.Machine, f.Fingerprint}]) >= f.Severity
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
