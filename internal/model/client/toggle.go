package client

import (
	"slices"
	"strconv"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// Toggle is a place in a file where a client keeps an entry's off switch.
type Toggle struct {
	File  string
	Route document.Route
	// Item is what the list at Route holds while the entry is off. Without it, Route is the switch Key.
	Item *document.Node
	Key  Switch
	// Personal marks one that is unfit to stand for a dead switch in the entry: it is not shared as that is, or reaches further.
	Personal bool
}

// Listing is a toggle that names the entry in a list.
func Listing(file string, e *Entry, route ...string) Toggle {
	return Toggle{File: file, Route: route, Item: document.NewString(e.Name)}
}

// TurnOff is the edit that switches the entry off.
func (t Toggle) TurnOff() document.Edit {
	if t.Item != nil {
		return document.Append(t.Route, t.Item)
	}
	return document.Set(t.Route, document.NewBool(t.Key.OffValue()))
}

// TurnOn gives the edits that switch the entry on, and none where this toggle does not hold it off.
func (t Toggle) TurnOn(root *document.Node) []document.Edit {
	node := root.At(t.Route)
	if t.Item == nil && node.Is(document.Bool) && node.IsTrue() == t.Key.OffValue() {
		return []document.Edit{document.Set(t.Route, document.NewBool(!t.Key.OffValue()))}
	}
	var edits []document.Edit
	for i, item := range slices.Backward(node.Elements()) {
		if document.Equal(item, t.Item) {
			edits = append(edits, document.Delete(t.Route.To(strconv.Itoa(i))))
		}
	}
	return edits
}

// Toggles lists where a client that reads the entry obeys a switch for it. The first is the one to write.
func (s *Site) Toggles(reader *Client, e *Entry) []Toggle {
	var toggles []Toggle
	if reader == e.Source.Client {
		for _, key := range e.Dialect().Off {
			toggles = append(toggles, e.toggle(key))
		}
	}
	if reader.Toggles != nil {
		toggles = append(toggles, reader.Toggles(s, reader, e)...)
	}
	return toggles
}

// PresumedToggles lists the keys for which we take the entry's word, as we do not know what its client makes of them.
func (e *Entry) PresumedToggles() []Toggle {
	if e.Dialect().OtherOff != Unknown {
		return nil
	}
	return []Toggle{e.toggle(Disabled), e.toggle(Enabled)}
}

func (e *Entry) toggle(key Switch) Toggle {
	return Toggle{File: e.Source.File, Route: e.Route.To(string(key)), Key: key}
}

// OfferSwitch gives a dead off switch its remedy, where the client keeps a live one apart from the entry.
// The dead key stays, as it records what was meant and other clients may read it, unless its client WarnsOfUnknown.
func (s *Site) OfferSwitch(e *Entry) {
	for i := range e.Problems {
		problem := &e.Problems[i]
		if problem.Fault != DeadSwitch || problem.Edits != nil {
			continue
		}
		toggles := slices.DeleteFunc(s.Toggles(e.Source.Client, e), func(t Toggle) bool { return t.Personal })
		if len(toggles) == 0 {
			return
		}
		problem.Edits = []document.Edit{toggles[0].TurnOff()}
		if toggles[0].File != e.Source.File {
			problem.EditsIn = toggles[0].File
		}
	}
}
