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

// readExpected reads one machine a line, or a spreadsheet's column of them: the first, unless a title says another.
func readExpected(file string) ([]string, error) {
	text, err := document.ReadText(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, host.Mistakef("there is no file %s", file)
	}
	var machines []string
	if err == nil {
		machines, err = machinesIn(text)
	}
	if err != nil {
		return nil, host.Mistakef("%s: %v", file, err)
	}
	return machines, nil
}

func machinesIn(text string) (machines []string, err error) {
	column, titled := 0, false
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		line, _, _ = strings.Cut(line, " #")
		switch start := strings.TrimSpace(line); {
		case start == "" || start[0] == '#' || strings.HasPrefix(start, "sep=") || strings.HasPrefix(start, "```"):
			continue
		case start[0] == '{' || start[0] == '[':
			return nil, errors.New("this looks like JSON; list one machine a line")
		}
		cells := cellsOf(line)
		if cells == nil {
			return nil, fmt.Errorf("line %d: a quote is not closed", i+1)
		}
		// What stands above a table's titles is no machine.
		if at := titleColumn(cells); at >= 0 && !titled && (len(cells) > 1 || len(machines) == 0) {
			machines, column, titled = nil, at, true
		} else if column < len(cells) && cells[column] != "" {
			machines = append(machines, secret.Mask(cells[column]))
		}
	}
	if len(machines) == 0 {
		return nil, errors.New("it names no machine; list one a line")
	}
	return machines, nil
}

// cellsOf cuts at each comma, semicolon or tab outside quotes, and gives nil where a quote stays open.
func cellsOf(line string) (cells []string) {
	quoted, start := false, 0
	for i, c := range line + "," {
		switch {
		case c == '"':
			quoted = !quoted
		case !quoted && strings.ContainsRune(",;\t", c):
			cells, start = append(cells, strings.Trim(line[start:i], `" `)), i+1
		}
	}
	if quoted {
		return nil
	}
	return cells
}

// titleColumn finds the likeliest title of a column of machines, or gives -1.
func titleColumn(cells []string) int {
	for _, title := range strings.Fields("machine machines hostname host devicename computername device computer label name") {
		isIt := func(cell string) bool {
			return strings.EqualFold(strings.ReplaceAll(strings.ReplaceAll(cell, " ", ""), "_", ""), title)
		}
		if at := slices.IndexFunc(cells, isIt); at >= 0 {
			return at
		}
	}
	return -1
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
