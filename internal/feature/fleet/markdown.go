package fleet

import "strings"

type blockKind int

const (
	paragraphBlock blockKind = iota
	headingBlock
	itemBlock
	tableBlock
)

// A block is as much of Markdown's structure as a list of tools needs.
type block struct {
	kind blockKind
	// depth is a heading's level, and the indent of anything else.
	depth int
	text  string
	// rows are a table's cells, titles first.
	rows       [][]string
	afterBlank bool
	// continues is set on a line that goes on with the sentence of the line before.
	continues bool
}

func endsMidSentence(b block) bool {
	return b.kind == paragraphBlock && !strings.HasSuffix(b.text, ":") && !strings.HasSuffix(b.text, "**") && !strings.HasSuffix(b.text, ">") && len(leadingNames(b.text)) == 0
}

// markdownBlocks cuts a document into headings, list items, tables and lines of text, without code blocks and comments.
func markdownBlocks(text string) []block {
	lines := proseLines(text)
	var blocks []block
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		b := block{depth: len(lines[i]) - len(strings.TrimLeft(lines[i], " ")), text: line, afterBlank: i > 0 && lines[i-1] == ""}
		next := ""
		if i+1 < len(lines) {
			next = strings.TrimSpace(lines[i+1])
		}
		level := len(line) - len(strings.TrimLeft(line, "#"))
		switch item, isItem := listItem(line); {
		case line == "":
			continue
		case level > 0 && strings.HasPrefix(line[level:], " "):
			b.kind, b.depth, b.text = headingBlock, level, strings.Trim(line, "# ")
		case len(line) > 3 && strings.HasPrefix(line, "<h") && line[2] >= '1' && line[2] <= '6':
			_, title, _ := strings.Cut(line, ">")
			b.kind, b.depth = headingBlock, int(line[2]-'0')
			b.text, _, _ = strings.Cut(title, "</h")
		case strings.HasPrefix(line, "<table"):
			start := i
			for i+1 < len(lines) && !strings.Contains(lines[i], "</table>") {
				i++
			}
			b.kind, b.rows = tableBlock, htmlRows(strings.Join(lines[start:i+1], " "))
			if len(b.rows) == 0 {
				continue
			}
		case strings.HasPrefix(line, ">"):
			// A quoted note names settings, not tools.
			continue
		case strings.Contains(line, "|") && strings.Contains(next, "|") && strings.Contains(next, "-") && strings.Trim(next, "|:- ") == "":
			b.kind, b.rows = tableBlock, [][]string{cells(line)}
			for i++; i+1 < len(lines) && strings.Contains(lines[i+1], "|"); i++ {
				b.rows = append(b.rows, cells(lines[i+1]))
			}
		case isItem:
			b.kind, b.text = itemBlock, item
		case next != "" && strings.Trim(next, "=") == "":
			b.kind, b.depth, i = headingBlock, 1, i+1
		case len(next) > 1 && strings.Trim(next, "-") == "" && b.depth == 0:
			b.kind, b.depth, i = headingBlock, 2, i+1
		}
		b.continues = b.kind == paragraphBlock && len(blocks) > 0 && !b.afterBlank && endsMidSentence(blocks[len(blocks)-1])
		blocks = append(blocks, b)
	}
	return blocks
}

// proseLines blanks out fenced code and HTML comments, and spells inline HTML as Markdown.
func proseLines(text string) []string {
	text = strings.NewReplacer(
		"\ufeff", "", "\r\n", "\n", "\t", "    ", "<code>", "`", "</code>", "`",
		"<b>", "**", "</b>", "**", "<strong>", "**", "</strong>", "**", "<summary>", "", "</summary>", "",
	).Replace(text)
	lines := strings.Split(text, "\n")
	closer := ""
	for i, line := range lines {
		trimmed := strings.TrimSpace(line)
		lines[i] = ""
		switch {
		case closer == "-->":
			if strings.Contains(line, closer) {
				closer = ""
			}
		case closer != "":
			if strings.HasPrefix(trimmed, closer) && strings.Trim(trimmed, closer[:1]) == "" {
				closer = ""
			}
		case strings.HasPrefix(trimmed, "<!--"):
			if !strings.Contains(line, "-->") {
				closer = "-->"
			}
		case strings.HasPrefix(trimmed, "~~~"), strings.HasPrefix(trimmed, "```") && !strings.Contains(strings.TrimLeft(trimmed, "`"), "`"):
			closer = trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, trimmed[:1]))]
		default:
			lines[i] = strings.TrimRight(line, " ")
		}
	}
	return lines
}

func listItem(line string) (text string, isItem bool) {
	marker, text, _ := strings.Cut(line, " ")
	digits := strings.TrimRight(marker, ".)")
	numbered := digits != "" && len(digits) == len(marker)-1 && strings.Trim(digits, "0123456789") == ""
	return strings.TrimSpace(text), numbered || marker == "-" || marker == "*" || marker == "+"
}

func cells(row string) []string {
	row = strings.ReplaceAll(strings.TrimSpace(row), `\|`, "/")
	list := strings.Split(strings.TrimSuffix(strings.TrimPrefix(row, "|"), "|"), "|")
	for i, cell := range list {
		list[i] = strings.TrimSpace(cell)
	}
	return list
}

// htmlRows gives the cells of an HTML table, with empty titles where it has none.
func htmlRows(table string) (rows [][]string) {
	for _, row := range strings.Split(strings.ReplaceAll(table, "<th", "<td"), "<tr")[1:] {
		var list []string
		for _, cell := range strings.Split(row, "<td")[1:] {
			_, cell, _ = strings.Cut(cell, ">")
			list = append(list, withoutTags(cell))
		}
		if len(list) > 0 {
			rows = append(rows, list)
		}
	}
	if len(rows) > 0 && !strings.Contains(table, "<th") {
		return append([][]string{make([]string, len(rows[0]))}, rows...)
	}
	return rows
}

func withoutTags(html string) string {
	parts := strings.Split(html, "<")
	for i := 1; i < len(parts); i++ {
		_, parts[i], _ = strings.Cut(parts[i], ">")
	}
	return strings.TrimSpace(strings.Join(parts, ""))
}
