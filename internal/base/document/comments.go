package document

import (
	"bytes"
	"slices"
	"sort"
	"strings"
)

// This file tells which comments belong to a member, and keeps them when the member goes.

// comments lists all those of the text, in order.
func (s *splicer) comments() []span {
	if s.found != nil {
		return s.found
	}
	s.found = []span{}
	offset := 0
	for _, piece := range cutUp(s.text, s.syntax, s.root, nil) {
		if piece.Role == Comment {
			s.found = append(s.found, span{offset, offset + len(piece.Text)})
		} else if piece.Role == Value && s.isBlockText(piece.Node) {
			header := span{offset, lineEnd(s.text, offset)}
			if i := bytes.IndexByte(s.text[header.start:header.end], '#'); i >= 0 {
				s.found = append(s.found, span{offset + i, header.end})
			}
		}
		offset += len(piece.Text)
	}
	return s.found
}

// commentFrom is the index of the first comment that starts at offset or later.
func (s *splicer) commentFrom(offset int) int {
	all := s.comments()
	return sort.Search(len(all), func(i int) bool { return all[i].start >= offset })
}

// commentsIn lists the comments that start in a range.
func (s *splicer) commentsIn(start, end int) []span {
	return slices.Clip(s.comments()[s.commentFrom(start):s.commentFrom(max(start, end))])
}

// commentsAbove is where the comments right above a member begin, or else the member itself.
func (s *splicer) commentsAbove(lead int) int {
	if !s.startsLine(lead) {
		return lead
	}
	top := lead
	for _, comment := range slices.Backward(s.comments()[:s.commentFrom(lead)]) {
		// In YAML a deeper comment is the end of the member before.
		deeper := s.syntax == YAML && len(s.indentAt(comment.start)) > len(s.indentAt(lead))
		if deeper || !s.startsLine(comment.start) || !s.atLineEnd(s.skipBlanks(comment.end)) || s.nextLine(comment.end) != s.lineStart(top) {
			break
		}
		top = comment.start
	}
	return top
}

// commentsAfter is where the comments end that close the line of a member, or else the member itself.
func (s *splicer) commentsAfter(end int) int {
	offset, ends := s.restOfLine(end)
	if byteAt(s.text, offset) == ',' {
		offset, ends = s.restOfLine(offset + 1)
	}
	if !ends || len(s.commentsIn(end, offset)) == 0 {
		return end
	}
	return offset
}

// remarks lists the comments on a member itself: those on its first line and after its closing bracket.
// The others are about its parts.
func (s *splicer) remarks(member *Node) []span {
	firstLine, last := s.nextLine(member.lead), s.commentsAfter(member.end)
	remarks := s.commentsIn(member.lead, min(firstLine, last))
	if member.form == inline {
		remarks = append(remarks, s.commentsIn(max(firstLine, member.end), last)...)
	}
	return remarks
}

func (s *splicer) texts(spans []span) []string {
	texts := make([]string, len(spans))
	for i, where := range spans {
		texts[i] = strings.ReplaceAll(string(s.text[where.start:where.end]), "\r\n", "\n")
	}
	return texts
}

// putAbove writes comments before a member, a line each.
func (s *splicer) putAbove(member *Node, comments []string) {
	if len(comments) == 0 {
		return
	}
	lead := s.extent(member).start
	indent, gap := s.indentAt(lead), ""
	switch {
	case s.startsLine(lead):
	case s.inInlineTable(member):
		lead = s.lineStart(lead) + len(indent)
	case s.syntax == YAML:
		indent = s.margin(lead)
		// In brackets, the space that a comment needs before it may go with a neighbour.
		if byteAt(s.text, s.backOverBlanks(lead)-1) != '-' {
			gap = " "
		}
	}
	s.insert(lead, gap+strings.Join(comments, "\n"+indent)+"\n"+indent)
}

// inInlineTable reports whether a member stands where older TOML readers allow no line break.
func (s *splicer) inInlineTable(member *Node) bool {
	return s.syntax == TOML && member.form == inline && member.key.end > 0 && !s.startsLine(member.lead)
}

// sparing makes a change, and writes above a member those of the comments that it would have taken.
func (s *splicer) sparing(comments []span, member *Node, change func()) {
	before := len(s.splices)
	change()
	made := slices.Clone(s.splices[before:])
	lost := slices.DeleteFunc(slices.Clone(comments), func(comment span) bool {
		return !slices.ContainsFunc(made, func(c splice) bool { return c.start <= comment.start && comment.start < c.end })
	})
	s.splices = s.splices[:before]
	s.putAbove(member, s.texts(lost))
	s.splices = append(s.splices, made...)
}

func (s *splicer) removeComment(comment span) {
	if s.startsLine(comment.start) && s.atLineEnd(s.skipBlanks(comment.end)) {
		s.put(s.lineStart(comment.start), s.nextLine(comment.end), "")
	} else {
		s.put(s.backOverBlanks(comment.start), comment.end, "")
	}
}
