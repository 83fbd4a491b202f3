package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// readExpected reads one machine a line, or the first column of a spreadsheet's export.
func readExpected(file string) ([]string, error) {
	text, err := document.ReadText(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, host.Mistakef("there is no file %s", file)
	}
	var machines []string
	if err == nil {
		machines, err = firstColumn(text)
	}
	if err != nil {
		return nil, host.Mistakef("%s: %v", file, err)
	}
	return machines, nil
}

func firstColumn(text string) (machines []string, err error) {
	titles := []string{"machine", "machines", "host", "hostname", "name", "device", "devicename", "computer", "computername", "label"}
	isFirst := true
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " #")
		if line == "" || line[0] == '#' || isFirst && strings.HasPrefix(line, "sep=") {
			continue
		}
		if line[0] == '{' || line[0] == '[' {
			return nil, errors.New("this looks like JSON; list one machine a line")
		}
		name := line[:strings.IndexAny(line+",", ",;\t")]
		if line[0] == '"' {
			var closed bool
			name, _, closed = strings.Cut(line[1:], `"`)
			if !closed {
				return nil, fmt.Errorf("line %d: a quote is not closed", i+1)
			}
		}
		name = strings.TrimSpace(name)
		isTitle := isFirst && slices.Contains(titles, strings.ToLower(strings.NewReplacer(" ", "", "_", "").Replace(name)))
		isFirst = false
		if name != "" && !isTitle {
			machines = append(machines, secret.Mask(name))
		}
	}
	if len(machines) == 0 {
		return nil, errors.New("it names no machine; list one a line")
	}
	return machines, nil
}

// expect finds the machines with no scan since a time. Host names ignore case.
func expect(machines []string, scans []*machineScan, oldest time.Time) *report.Expected {
	last := map[string]*time.Time{}
	for _, s := range scans {
		name := strings.ToLower(s.origin.Machine)
		if last[name] == nil || s.origin.GeneratedAt.After(*last[name]) {
			last[name] = &s.origin.GeneratedAt
		}
	}
	result, listed := &report.Expected{Silent: []report.Silent{}, Unlisted: []string{}}, map[string]bool{}
	for _, machine := range machines {
		name := strings.ToLower(machine)
		if !listed[name] && (last[name] == nil || last[name].Before(oldest)) {
			result.Silent = append(result.Silent, report.Silent{Machine: machine, LastScan: last[name]})
		}
		listed[name] = true
	}
	result.Machines = len(listed)
	slices.SortFunc(result.Silent, func(a, b report.Silent) int { return strings.Compare(a.Machine, b.Machine) })
	for _, s := range scans {
		if name := strings.ToLower(s.origin.Machine); !listed[name] {
			listed[name], result.Unlisted = true, append(result.Unlisted, s.origin.Machine)
		}
	}
	return result
}
