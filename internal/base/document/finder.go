package document

import "strconv"

// finder follows many routes through a tree, and indexes each map the first time that it passes.
type finder map[*Node]map[string]int

func (f finder) index(n *Node) map[string]int {
	if f[n] == nil {
		f[n] = make(map[string]int, len(n.Fields))
		for i, field := range n.Fields {
			f[n][field.Key] = i
		}
	}
	return f[n]
}

// step finds a member or an item, and its index. The index is -1 for an absent one.
func (f finder) step(n *Node, step string) (*Node, int) {
	if n.Is(Map) {
		if i, found := f.index(n)[step]; found {
			return n.Fields[i].Value, i
		}
	} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Elements()) {
		return n.Items[i], i
	}
	return nil, -1
}

func (f finder) follow(n *Node, route Route) *Node {
	for _, step := range route {
		n, _ = f.step(n, step)
	}
	return n
}
