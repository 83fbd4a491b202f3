package document

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// paste adds the clips to a text. It writes their values anew, which makes room and shows what the result must say,
// and then puts their own text in that place.
func paste(text []byte, syntax Syntax, clips []clip) ([]byte, error) {
	s, err := openText(text, syntax, destinations(clips))
	if err != nil {
		return nil, err
	}
	edits := make([]Edit, len(clips))
	appended := map[string]int{}
	for i, c := range clips {
		if err := s.makeWay(c); err != nil {
			return nil, err
		}
		edits[i] = Set(c.to, c.value())
		if list := c.to.parent(); c.parent.Is(List) {
			name := fmt.Sprintf("%q", list)
			edits[i], clips[i].to = Append(list, c.value()), list.To(strconv.Itoa(len(s.at(list).Elements())+appended[name]))
			appended[name]++
		}
	}
	text, err = applyBatch(s.result(), syntax, edits...)
	if err != nil {
		return nil, err
	}
	return respell(text, syntax, clips), nil
}

func destinations(clips []clip) []Route {
	routes := make([]Route, len(clips))
	for i, c := range clips {
		routes[i] = c.to
	}
	return routes
}

// makeWay checks that a clip has a place to go. Empty brackets on the way go in YAML, as no block can stand in them.
func (s *splicer) makeWay(c clip) error {
	if !c.parent.Is(List) && s.at(c.to) != nil {
		return errors.New("the new key already exists")
	}
	for depth := range c.to {
		n, next := s.at(c.to[:depth]), c.to[:depth+1]
		if len(c.from) == len(c.to) && len(next) < len(c.to) && c.source.at(c.from[:depth]).Is(List) && s.at(next) == nil {
			return errors.New("the item that held it is gone")
		}
		isBare := s.syntax == YAML && isContainer(n) && isEmpty(n) && n.form == inline && !n.shared && !n.merged
		if isBare && n.end-n.start == 2 && n.Is(List) == (c.parent.Is(List) && len(next) == len(c.to)) && (depth == 0 || s.at(c.to[:depth-1]).form == block) {
			s.put(s.backOverBlanks(n.start), n.end, "")
		}
	}
	return nil
}

// respell gives pasted values their own text, as far as that leaves the meaning as it is.
func respell(text []byte, syntax Syntax, clips []clip) []byte {
	s, err := openText(text, syntax, destinations(clips))
	if err != nil {
		return text
	}
	for _, c := range clips {
		s.respell(c)
	}
	if result, ok := s.sameMeaning(); ok {
		return result
	}
	if half := len(clips) / 2; half > 0 {
		return respell(respell(text, syntax, clips[:half]), syntax, clips[half:])
	}
	s.splices = nil
	s.annotate(clips[0])
	if result, ok := s.sameMeaning(); ok {
		return result
	}
	return text
}

// extent is the range of a member, or in TOML of its first part.
func (s *splicer) extent(slot *Node) span {
	if s.syntax == TOML {
		return s.runs(slot)[0].span
	}
	return span{slot.lead, slot.end}
}

// annotate puts all the comments of a clip above its new text.
func (s *splicer) annotate(c clip) {
	s.putAbove(s.at(c.to), c.source.texts(c.comments()))
}

// fits reports whether a clip's own text can stand where its value has been written.
func (s *splicer) fits(c clip) bool {
	slot := s.at(c.to)
	switch s.syntax {
	case YAML:
		standsAlone := true
		walk(c.member, func(n *Node) { standsAlone = standsAlone && n.form != alias })
		return standsAlone && c.parent.form == block && s.at(c.to.parent()).form == block
	case TOML:
		if s.inInlineTable(slot) {
			return c.member.form == inline && len(c.comments()) == 0
		}
		return (slot.form == inline) == (c.value().form == asLine)
	}
	return true
}

func (s *splicer) respell(c clip) {
	if !s.fits(c) {
		s.annotate(c)
		return
	}
	slot, parts := s.at(c.to), c.stretches()
	place, first := s.extent(slot), parts[0]
	indent := s.column(place.start)
	text, tail := c.spelling(first, s, slot), c.tail(first)
	for _, part := range parts[1:] {
		more := c.source.column(part.top) + c.spelling(part, s, slot) + c.tail(part)
		switch {
		case part.named[0].form != table:
			tail += "\n" + more
		case slot.form != inline:
			tail += s.sectionGap + more
		default:
			// The lines of other keys may follow the slot, and would come under this header.
			s.closing += s.sectionGap + more
		}
	}
	old := c.source.column(first.start)
	text, tail = reindent(text, old, indent), reindent(tail, old, indent)
	if first.top < first.start && !s.startsLine(place.start) {
		text = "\n" + indent + text
	}
	s.put(place.start, place.end, text)
	after := place.end
	if byteAt(s.text, after) == ',' {
		after++
	}
	if tail != "" && !s.atLineEnd(after) {
		tail += "\n" + indent
	}
	s.insert(after, tail)
}

// column is the indentation that the further lines of a member at offset build on.
func (s *splicer) column(offset int) string {
	if s.syntax == YAML {
		return s.margin(offset)
	}
	return s.indentAt(offset)
}

// reindent moves all lines but the first from one indentation to another.
func reindent(text, from, to string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if rest, indented := strings.CutPrefix(line, from); i > 0 && line != "" && indented {
			lines[i] = to + rest
		}
	}
	return strings.Join(lines, "\n")
}
