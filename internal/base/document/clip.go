package document

import (
	"bytes"
	"errors"
	"slices"
	"sort"
	"strings"
)

// clip is a member of one text, on its way to a route in another.
type clip struct {
	source         *splicer
	member, parent *Node
	from, to       Route
}

func (s *splicer) clip(route Route) (clip, error) {
	c := clip{source: s, member: s.at(route), parent: s.at(route.parent()), from: route}
	if c.member == nil || len(route) == 0 {
		return c, errors.New("the key or item does not exist")
	}
	return c, nil
}

// value is the member, marked so that TOML writes it where its own text can stand.
func (c clip) value() *Node {
	value := *c.member
	value.form = asSection
	if c.member.form == inline || c.member.form == dotted {
		value.form = asLine
	}
	return &value
}

// stretch is an unbroken part of a member's text. Only in TOML can there be several.
type stretch struct {
	span
	// top and bottom take in the comments above and after.
	top, bottom int
	// named are the statements in it that spell the member's key.
	named []*Node
}

func (c clip) stretches() []stretch {
	s := c.source
	parts := []stretch{{span: span{c.member.lead, c.member.end}, named: []*Node{c.member}}}
	if s.syntax == TOML {
		parts = s.runs(c.member)
	}
	for i := range parts {
		part := &parts[i]
		part.top, part.bottom = s.commentsAbove(part.start), s.commentsAfter(part.end)
		below := part.end
		if s.syntax == YAML && c.parent.form == block {
			below = s.pastComments(part.end, len(s.margin(part.start))+1)
		} else if part.named[0].form == table {
			below = s.sectionEnd(part.end)
		}
		if len(s.commentsIn(part.end, below)) > 0 {
			part.bottom = below
		}
	}
	return parts
}

func (c clip) comments() (comments []span) {
	for _, part := range c.stretches() {
		comments = append(comments, c.source.commentsIn(part.top, part.bottom)...)
	}
	return comments
}

// keyIn finds where a statement spells the member's key, or in TOML that of its list.
func (c clip) keyIn(statement *Node) span {
	named := c.member
	if c.parent.Is(List) {
		named = c.parent
	}
	if named.key.start >= statement.lead || named.rare == nil {
		return named.key
	}
	mentions := named.rare.mentions
	return mentions[sort.Search(len(mentions)-1, func(i int) bool { return mentions[i].start >= statement.lead })]
}

// spelling gives a stretch from the comments above it on, with its keys changed to lead to the slot in target.
func (c clip) spelling(part stretch, target *splicer, slot *Node) string {
	s := c.source
	var text strings.Builder
	done := part.top
	for _, statement := range part.named {
		key := c.keyIn(statement)
		switch keys := target.headerKeys(c.to); {
		case statement.form == table && !slices.Equal(keys, s.headerKeys(c.from)):
			brackets := len(s.text[statement.lead:]) - len(bytes.TrimLeft(s.text[statement.lead:], "[ \t"))
			text.WriteString(s.portable(done, statement.lead+brackets) + target.dottedKey(keys))
			done = key.end
		case statement.form == table, c.parent.Is(List):
		case c.from[len(c.from)-1] == c.to[len(c.to)-1]:
			text.WriteString(s.portable(done, statement.lead) + string(target.text[slot.lead:slot.key.start]))
			done = key.start
		default:
			text.WriteString(s.portable(done, statement.lead) + string(target.text[slot.lead:slot.key.end]))
			done = key.end
		}
	}
	return text.String() + s.portable(done, part.end)
}

// tail gives the comments after a stretch, without its comma.
func (c clip) tail(part stretch) string {
	if comma := c.source.commaAfter(&Node{layout: layout{span: part.span}}); comma >= 0 && comma < part.bottom {
		return c.source.portable(part.end, comma) + c.source.portable(comma+1, part.bottom)
	}
	return c.source.portable(part.end, part.bottom)
}

// headerKeys is a route without its indexes.
func (s *splicer) headerKeys(route Route) (keys Route) {
	for depth, step := range route {
		if !s.at(route[:depth]).Is(List) {
			keys = append(keys, step)
		}
	}
	return keys
}

// portable gives a part of the text for a splice. In a TOML string the kind of line end is part of the value.
func (s *splicer) portable(start, end int) string {
	text := bytes.Clone(s.text[start:end])
	for i := 0; i < len(text) && s.syntax == TOML; {
		next := max(i+1, commentEnd(text, i, TOML))
		if text[i] == '"' || text[i] == '\'' {
			next = tomlStringEnd(text, i)
			copy(text[i:next], bytes.ReplaceAll(text[i:next], []byte("\n"), []byte(fixedBreak)))
		}
		i = next
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
