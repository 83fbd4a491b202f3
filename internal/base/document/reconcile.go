package document

import "slices"

// place is what surrounds a value.
type place struct {
	parent *Node
	// keys lead to the value from the root, list indexes left out, as in a TOML header.
	keys Route
	// owner is the nearest container that has text of its own, and dots are the TOML dotted keys from there.
	owner *Node
	dots  Route
	// scope is what the edits may touch below. A foreign value lies outside it, and must come through unchanged.
	scope   selection
	foreign bool
}

// inside is the place as n's own members see it.
func (p place) inside(n *Node) place {
	p.parent = n
	if n.form != dotted {
		p.owner, p.dots = n, nil
	}
	return p
}

func (p place) member(key string) place {
	scope, wanted := p.scope.under(key)
	p.keys, p.dots, p.scope, p.foreign = p.keys.To(key), p.dots.To(key), scope, p.foreign || !wanted
	return p
}

// delta is how a container's members differ from those wanted.
type delta struct {
	added   []addition
	changed []pairing
	removed map[*Node]bool
}

// addition is a run of new members, and the member that they follow: nil at the start of a list or the end of a map.
type addition struct {
	after   *Node
	members []Field
}

type pairing struct {
	key        string
	have, want *Node
}

// reconcile brings have a step nearer to want. In one container it only adds, or only changes, or only removes, in
// that order: so splices never collide, and new members can copy the style of the old.
func (s *splicer) reconcile(have, want *Node, at place) {
	switch {
	case have == nil:
		s.begin(want)
		return
	case s.syntax == YAML && s.mendFinalBreak(have, want):
		return
	case have.shared:
		s.err = errAlias
		return
	case have.Kind != want.Kind || !isContainer(have) || have.form == alias || have.form == pair,
		have.form == tables && slices.ContainsFunc(want.Items, func(n *Node) bool { return !n.Is(Map) }):
		s.refuseForeign(at)
		s.replace(have, want, at)
		return
	}
	within, d := at.inside(have), mapDelta(have, want)
	if have.Is(List) {
		d, within.scope = listDelta(have.Items, want.Items), nil
	}
	switch {
	case len(d.added) > 0:
		for _, addition := range d.added {
			s.refuseForeign(within.member(addition.members[0].Key))
			s.add(have, addition, within)
		}
	case len(d.changed) > 0:
		for _, pairing := range d.changed {
			if have.Is(List) {
				s.reconcile(pairing.have, pairing.want, within)
			} else {
				s.reconcile(pairing.have, pairing.want, within.member(pairing.key))
			}
		}
	default:
		s.refuseForeign(at)
		s.remove(have, d.removed, at)
	}
}

func (s *splicer) refuseForeign(at place) {
	if at.foreign {
		s.err = errMismatch
	}
}

// begin writes the first value of a file, after any comments.
func (s *splicer) begin(want *Node) {
	var text string
	switch {
	case s.syntax == TOML:
		text = s.sectionBody(want, nil)
	case s.syntax == YAML && isFilled(want):
		text = s.block(want, "")
	default:
		text = s.bracketed(want, "", s.syntax == JSON)
	}
	text = trimBreaks(text)
	if len(s.text) == 0 || s.text[len(s.text)-1] == '\n' {
		s.insert(len(s.text), text+"\n")
	} else {
		s.insert(len(s.text), "\n"+text)
	}
}

func (s *splicer) replace(have, want *Node, at place) {
	if s.syntax == TOML && have.form != inline {
		// Its lines go, and the next round finds it missing.
		s.removeTOML(map[*Node]bool{have: true}, at.owner, true)
		return
	}
	if changes, ok := s.retouched(have, want, at); ok {
		s.splices = append(s.splices, changes...)
		return
	}
	s.sparing(s.commentsIn(have.lead, s.commentsAfter(have.end)), have, func() { s.overwrite(have, want, at) })
}

func (s *splicer) overwrite(have, want *Node, at place) {
	switch {
	case s.syntax == YAML && (at.parent == nil || at.parent.form == block):
		s.replaceInBlock(have, want, at.parent)
	case have.Is(String) && want.Is(String) && !s.isDate(want):
		s.put(have.start, have.end, s.requoted(have.span, want.Text, s.scalar(want, true)))
	case have.start == have.end && byteAt(s.text, have.start-1) != ':':
		s.insert(have.start, ": "+s.bracketed(want, "", false))
	case have.start == have.end:
		s.insert(have.start, " "+s.bracketed(want, "", false))
	default:
		s.put(have.start, have.end, s.bracketed(want, s.indentAt(have.lead), s.syntax == JSON && s.startsLine(have.lead)))
	}
}

func (s *splicer) add(container *Node, addition addition, within place) {
	switch {
	case within.owner.form == inline:
		s.addInBrackets(container, addition, within)
	case s.syntax == TOML:
		s.addTOML(container, addition, within)
	default:
		s.addInBlock(container, addition)
	}
}

func (s *splicer) remove(container *Node, removed map[*Node]bool, at place) {
	for member := range removed {
		if member.merged {
			s.err = errAlias
		}
	}
	switch owner := at.inside(container).owner; {
	case s.err != nil:
	case s.syntax == TOML:
		s.removeTOML(removed, owner, false)
	case container.form == inline:
		s.removeInBrackets(container, removed)
	default:
		s.removeInBlock(container, removed, at.parent)
	}
}

// walk visits n and all that is written within it.
func walk(n *Node, visit func(*Node)) {
	visit(n)
	if n.form != alias {
		for _, member := range written(n) {
			walk(member.Value, visit)
		}
	}
}

func mapDelta(have, want *Node) delta {
	d := delta{removed: map[*Node]bool{}}
	present, wanted := have.ByKey(), want.ByKey()
	var fresh []Field
	for _, field := range want.Fields {
		switch old := present[field.Key]; {
		case Equal(old, field.Value):
		case old == nil || old.merged:
			fresh = append(fresh, field)
		default:
			d.changed = append(d.changed, pairing{field.Key, old, field.Value})
		}
	}
	if fresh != nil {
		d.added = []addition{{members: fresh}}
	}
	for _, field := range have.Fields {
		if wanted[field.Key] == nil {
			d.removed[field.Value] = true
		}
	}
	if have.rare != nil {
		for _, field := range have.rare.hidden {
			if d.removed[present[field.Key]] {
				d.removed[field.Value] = true
			}
		}
	}
	return d
}

// listDelta leaves the most items where they are, and pairs up those that lie between.
func listDelta(have, want []*Node) delta {
	d := delta{removed: map[*Node]bool{}}
	i, j := 0, 0
	for _, match := range append(commonItems(have, want), [2]int{len(have), len(want)}) {
		for ; i < match[0] && j < match[1]; i, j = i+1, j+1 {
			if !Equal(have[i], want[j]) {
				d.changed = append(d.changed, pairing{have: have[i], want: want[j]})
			}
		}
		if j < match[1] {
			fresh := addition{members: written(NewList(want[j:match[1]]...))}
			if i > 0 {
				fresh.after = have[i-1]
			}
			d.added = append(d.added, fresh)
		}
		for ; i < match[0]; i++ {
			d.removed[have[i]] = true
		}
		i, j = match[0]+1, match[1]+1
	}
	return d
}

// commonItems gives the index pairs of a longest common subsequence. Of equal neighbours it keeps the very ones that
// the edit kept, and in a middle of more than a million pairs it finds one
// only where items were just added, or just removed.
func commonItems(a, b []*Node) (matches [][2]int) {
	from, endA, endB := 0, len(a), len(b)
	for _, same := range []func(x, y *Node) bool{func(x, y *Node) bool { return x == y }, Equal} {
		for ; from < endA && from < endB && same(a[from], b[from]); from++ {
			matches = append(matches, [2]int{from, from})
		}
		for from < endA && from < endB && same(a[endA-1], b[endB-1]) {
			endA, endB = endA-1, endB-1
		}
	}
	if rows, columns := endA-from, endB-from; rows*columns <= 1<<20 {
		longest := make([]int, (rows+1)*(columns+1))
		cell := func(i, j int) *int { return &longest[(i-from)*(columns+1)+j-from] }
		for i := endA - 1; i >= from; i-- {
			for j := endB - 1; j >= from; j-- {
				*cell(i, j) = max(*cell(i+1, j), *cell(i, j+1))
				if Equal(a[i], b[j]) {
					*cell(i, j) = *cell(i+1, j+1) + 1
				}
			}
		}
		for i, j := from, from; i < endA && j < endB; {
			switch {
			case Equal(a[i], b[j]):
				matches = append(matches, [2]int{i, j})
				i, j = i+1, j+1
			case *cell(i+1, j) >= *cell(i, j+1):
				i++
			default:
				j++
			}
		}
	} else {
		matches = append(matches, subsequence(a[:endA], b[:endB], from)...)
	}
	for ; endA < len(a); endA, endB = endA+1, endB+1 {
		matches = append(matches, [2]int{endA, endB})
	}
	return matches
}

// subsequence matches all of the shorter list, from an index on, with items of the longer, or else nothing.
func subsequence(a, b []*Node, from int) (matches [][2]int) {
	for i, j := from, from; i < len(a) && j < len(b); {
		switch {
		case Equal(a[i], b[j]):
			matches = append(matches, [2]int{i, j})
			i, j = i+1, j+1
		case len(a) > len(b):
			i++
		default:
			j++
		}
	}
	if from+len(matches) < min(len(a), len(b)) {
		return nil
	}
	return matches
}
