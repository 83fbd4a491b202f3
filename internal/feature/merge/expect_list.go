package merge

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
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
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	if start := strings.TrimSpace(text); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[") {
		return nil, errors.New("this looks like JSON; list one machine a line")
	}
	table := csv.NewReader(strings.NewReader(text))
	table.Comma, table.Comment, table.FieldsPerRecord = separatorOf(text), '#', -1
	table.TrimLeadingSpace = table.Comma != '\t'
	rows, err := table.ReadAll()
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, fmt.Errorf("line %d: a quote is not closed, or stands inside a cell", fault.StartLine)
	}
	column, titled := 0, false
	for _, cells := range rows {
		// What stands above a table's titles is no machine.
		if at := titleColumn(cells); at >= 0 && !titled && (len(cells) > 1 || len(machines) == 0) {
			machines, column, titled = nil, at, true
		} else if column < len(cells) && machineIn(cells[column]) != "" {
			machines = append(machines, secret.Mask(machineIn(cells[column])))
		}
	}
	if len(machines) == 0 {
		return nil, errors.New("it names no machine; list one a line")
	}
	return machines, nil
}

// machineIn gives a cell without its comment, and "" for the marks that Excel and Markdown put around a table.
func machineIn(cell string) string {
	cell, _, _ = strings.Cut(cell, " #")
	cell = strings.TrimSpace(cell)
	if strings.HasPrefix(cell, "#") || strings.HasPrefix(cell, "sep=") || strings.HasPrefix(cell, "```") {
		return ""
	}
	return cell
}

// separatorOf gives the one in the line of titles, or else the first outside a comment.
func separatorOf(text string) rune {
	var first rune
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(" "+line, " #")
		if at := strings.IndexAny(line, ",;\t"); at >= 0 {
			if titleColumn(strings.Split(line, line[at:at+1])) >= 0 {
				return rune(line[at])
			}
			first = cmp.Or(first, rune(line[at]))
		}
	}
	return cmp.Or(first, ',')
}

// titleColumn finds the likeliest title of a column of machines, or gives -1.
func titleColumn(cells []string) int {
	for _, title := range strings.Fields("machine machines hostname host devicename computername device computer label name") {
		isIt := func(cell string) bool {
			return strings.EqualFold(strings.ReplaceAll(strings.ReplaceAll(strings.Trim(cell, "\"\n"), " ", ""), "_", ""), title)
		}
		if at := slices.IndexFunc(cells, isIt); at >= 0 {
			return at
		}
	}
	return -1
}
