package document

import (
	"bytes"
	"slices"
	"strings"
)

// style is a file's habits, which new text follows.
type style struct {
	eol string
	// unit is one level of indentation, and listIndent what a YAML list gets below its key.
	unit, listIndent string
	// assign stands between key and value, comma between members on a line, and padding inside their braces.
	assign, comma, padding string
	// lastComma follows the last of several lines between brackets.
	lastComma string
	// oneLine is JSON without line breaks, and spreadLists gives each scalar of a list a line.
	oneLine, spreadLists bool
	// quoted is YAML that quotes most of its strings.
	quoted bool
	// The rest is TOML's: small maps written inline, the indentation of headers and keys, and what precedes a header.
	inlineMaps                          bool
	headerIndent, keyIndent, sectionGap string
}

// styleOf learns each habit from its first example in the file, or by majority where files tend to mix.
func styleOf(text []byte, root *Node, syntax Syntax) style {
	l := learner{splicer: splicer{text: text, syntax: syntax}, learned: map[*string]bool{}}
	l.style = style{eol: "\n", unit: "  ", listIndent: "  ", assign: ": ", comma: ", ", sectionGap: "\n\n"}
	if i := bytes.IndexByte(text, '\n'); i > 0 && text[i-1] == '\r' {
		l.eol = "\r\n"
	}
	if syntax == TOML {
		l.assign, l.padding = " = ", " "
	}
	if root == nil {
		l.spreadLists = syntax == YAML
		return l.style
	}
	walk(root, l.observe)
	l.oneLine = syntax == JSON && isFilled(root) && lineEnd(text, root.start) >= root.end
	if l.oneLine && l.assign == ":" {
		l.comma = ","
	}
	if syntax == YAML && !l.learned[&l.listIndent] {
		l.listIndent = l.unit
	}
	l.quoted, l.spreadLists = l.quotedLead > 0, l.spreadLead > 0 || l.spreadLead == 0 && syntax == YAML
	return l.style
}

type learner struct {
	splicer
	learned map[*string]bool
	// These say by how many the quoted strings outnumber the plain, and the spread lists those on one line.
	quotedLead, spreadLead int
}

func vote(lead *int, inFavour bool) {
	if inFavour {
		*lead++
	} else {
		*lead--
	}
}

func (l *learner) learn(habit *string, example func() string) {
	if !l.learned[habit] {
		*habit, l.learned[habit] = example(), true
	}
}

func (l *learner) observe(n *Node) {
	if n.Is(String) {
		vote(&l.quotedLead, byteAt(l.text, n.start) == '"')
	}
	if !isFilled(n) || n.form == alias {
		return
	}
	members := written(n)
	if len(members) == 0 {
		return
	}
	first := members[0].Value
	if n.Is(List) && isFlat(n) {
		vote(&l.spreadLead, n.form == block || l.startsLine(first.lead))
	}
	if n.Is(Map) && l.syntax != YAML && (first.form == inline || first.form == unread) {
		if between := string(l.text[first.key.end:first.start]); len(strings.Trim(between, " ")) == 1 && len(between) <= 3 {
			l.learn(&l.assign, func() string { return between })
		}
	}
	switch {
	case n.form == inline:
		l.observeBrackets(n)
	case n.form == block && n.key.end > 0 && l.startsLine(first.lead):
		habit := &l.unit
		if n.Is(List) {
			habit = &l.listIndent
		}
		l.learn(habit, func() string { return strings.TrimPrefix(l.margin(first.lead), l.margin(n.key.start)) })
	case n.form == table && n.Pos != Pos{1, 1}:
		l.learn(&l.headerIndent, func() string { return l.indentAt(n.start) })
		if first.form == inline {
			l.learn(&l.keyIndent, func() string { return l.indentAt(first.lead) })
		}
	}
}

func (l *learner) observeBrackets(n *Node) {
	values := slots(n)
	first, last := values[0], values[len(values)-1]
	if n.Is(Map) {
		l.inlineMaps = true
	}
	switch {
	case !l.startsLine(first.lead) && n.Is(Map):
		l.learn(&l.padding, func() string { return strings.Repeat(" ", min(1, l.skipBlanks(n.start+1)-n.start-1)) })
	case l.startsLine(first.lead):
		if l.commaAfter(last) >= 0 {
			l.learn(&l.lastComma, func() string { return "," })
		} else {
			l.learn(&l.lastComma, func() string { return "" })
		}
		if l.syntax != YAML {
			l.learn(&l.unit, func() string { return strings.TrimPrefix(l.indentAt(first.lead), l.indentAt(n.start)) })
		}
	}
}

// isFlat reports whether a list holds scalars only.
func isFlat(list *Node) bool { return !slices.ContainsFunc(list.Items, isContainer) }
