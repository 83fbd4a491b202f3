package judge

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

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
