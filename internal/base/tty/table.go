package tty

import "strings"

// Column is one column of a table.
type Column struct {
	Title string
	Right bool
	// Min is the width down to which the column's cells may be cut when the table is too wide. 0 never cuts them.
	Min int
}

const gutter = "  "

// Table lays rows out under their titles, within the width. The last column wraps instead of being cut.
func (s Style) Table(columns []Column, rows [][]string) string {
	widths := make([]int, len(columns))
	titles := make([]string, len(columns))
	for i, column := range columns {
		widths[i], titles[i] = Width(column.Title), s.Dim(column.Title)
		for _, row := range rows {
			widths[i] = max(widths[i], Width(row[i]))
		}
	}
	s.shrink(columns, widths)
	if strings.Join(titles, "") != "" {
		rows = append([][]string{titles}, rows...)
	}
	var out strings.Builder
	last := len(columns) - 1
	for _, row := range rows {
		var lead strings.Builder
		for i, cell := range row[:last] {
			lead.WriteString(align(Truncate(cell, widths[i]), widths[i], columns[i].Right) + gutter)
		}
		switch {
		case row[last] == "":
			out.WriteString(strings.TrimRight(lead.String(), " ") + "\n")
		case columns[last].Right:
			out.WriteString(lead.String() + align(row[last], widths[last], true) + "\n")
		default:
			out.WriteString(s.Wrap(lead.String(), strings.Repeat(" ", Width(lead.String())), row[last]))
		}
	}
	return out.String()
}

// shrink takes from whichever column has the most to spare, until the table fits.
func (s Style) shrink(columns []Column, widths []int) {
	excess := len(gutter)*(len(columns)-1) - s.Columns()
	for i, column := range columns {
		if column.Min > 0 {
			widths[i] = min(widths[i], s.Columns())
		}
		excess += widths[i]
	}
	for ; excess > 0; excess-- {
		roomiest, spare := -1, 0
		for i, column := range columns {
			if column.Min > 0 && widths[i]-column.Min > spare {
				roomiest, spare = i, widths[i]-column.Min
			}
		}
		if roomiest < 0 {
			return
		}
		widths[roomiest]--
	}
}

func align(cell string, width int, right bool) string {
	if right {
		return strings.Repeat(" ", max(width-Width(cell), 0)) + cell
	}
	return Pad(cell, width)
}
