package document

import (
	"maps"
	"slices"
	"strconv"
)

// A pass is a kind of edit. Those of one kind can be made together, for the price of one.
type pass int

const (
	valuePass pass = iota
	itemPass       // deletes a list's item, which changes what the routes of its neighbours mean
	cutPass
	renamePass
	insertPass
	movePass
	passes
)

func (e Edit) pass() pass {
	switch {
	case e.verb == deleting && e.route.endsInIndex():
		return itemPass
	case e.verb == cutting:
		return cutPass
	case e.verb == renaming:
		return renamePass
	case e.verb == inserting:
		return insertPass
	case e.verb == moving:
		return movePass
	}
	return valuePass
}

func (r Route) endsInIndex() bool {
	if len(r) == 0 {
		return false
	}
	_, err := strconv.Atoi(r[len(r)-1])
	return err == nil
}

func (r Route) parent() Route { return r[:max(0, len(r)-1)] }

// schedule sorts edits into as few batches as it can. Two edits keep their order where the route of one leads to or
// through that of the other.
func schedule(edits []Edit) [][]Edit {
	batches := map[int][]Edit{}
	var root bookings
	for _, edit := range edits {
		kind, routes := edit.pass(), Routes(edit)
		shiftsItems := edit.route.endsInIndex() && (kind == itemPass || kind == cutPass || kind == insertPass)
		if shiftsItems {
			routes = []Route{edit.route.parent()}
		}
		turn := int(passes)
		for _, route := range routes {
			same, related := root.latest(route)
			if kind != valuePass {
				related++
			}
			if kind != valuePass && !shiftsItems {
				same++
			}
			turn = max(turn, same, related)
		}
		for pass(turn)%passes != kind {
			turn++
		}
		for _, route := range routes {
			root.book(route, turn)
		}
		batches[turn] = append(batches[turn], edit)
	}
	var ordered [][]Edit
	for _, turn := range slices.Sorted(maps.Keys(batches)) {
		ordered = append(ordered, batches[turn])
	}
	return ordered
}

// bookings holds the last turn in which a value is edited, and the last for anything below it.
type bookings struct {
	here, below int
	members     map[string]*bookings
}

// latest gives the last turn at route itself, and the last above or below it.
func (b *bookings) latest(route Route) (same, related int) {
	for _, step := range route {
		related, b = max(related, b.here), b.members[step]
		if b == nil {
			return 0, related
		}
	}
	return b.here, max(related, b.below)
}

func (b *bookings) book(route Route, turn int) {
	for _, step := range route {
		if b.members == nil {
			b.members = map[string]*bookings{}
		}
		if b.members[step] == nil {
			b.members[step] = &bookings{}
		}
		b.below = max(b.below, turn)
		b = b.members[step]
	}
	b.here = turn
}
