package advisory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// events is one of OSV's ranges.
type events struct {
	Type   string  `json:"type"`
	Events []event `json:"events"`
}

// An event has one member.
type event struct {
	Introduced string `json:"introduced"`
	Fixed      string `json:"fixed"`
	Last       string `json:"last_affected"`
	Limit      string `json:"limit"`
}

func (e event) at() string { return e.Introduced + e.Fixed + e.Last + e.Limit }

// spans walks the events in the order of their versions. With an error the spans err on the wide side.
func (r events) spans(ecosystem string) (spans []Span, unclear error) {
	if r.Type == "GIT" {
		return nil, nil
	}
	steps, limit, unclear := r.sorted(ecosystem)
	isInside := false
	for _, e := range steps {
		switch {
		case e.Introduced != "" && !isInside:
			spans, isInside = append(spans, Span{Introduced: e.Introduced}), true
		case e.Introduced == "" && isInside:
			spans[len(spans)-1].Fixed, spans[len(spans)-1].Last, isInside = e.Fixed, e.Last, false
		}
	}
	for i, s := range spans {
		if limit != "" && !Before(ecosystem, cmp.Or(s.Fixed, s.Last), limit) {
			spans[i].Fixed, spans[i].Last = limit, ""
		}
	}
	return spans, unclear
}

// sorted sets the highest limit apart from the other events, and leaves out what cannot be ordered.
func (r events) sorted(ecosystem string) (steps []event, limit string, unclear error) {
	hasStart, isUnlimited := false, false
	for _, given := range r.Events {
		// People write both ends in one event, which the format does not allow and which has only one meaning.
		for _, e := range []event{{Introduced: given.Introduced}, {Fixed: given.Fixed}, {Last: given.Last}, {Limit: given.Limit}} {
			switch {
			case e.at() == "":
			case e.Limit == "*":
				isUnlimited = true
			case e.Introduced != "0" && parse(ecosystem, e.at()) == nil:
				unclear = fmt.Errorf("a range has the bound %.40q, which is no version", e.at())
			case e.Limit == "":
				steps, hasStart = append(steps, e), hasStart || e.Introduced != ""
			case limit == "" || Before(ecosystem, limit, e.Limit):
				limit = e.Limit
			}
		}
		if given.at() == "" {
			unclear = errors.New("an event is none of introduced, fixed, last_affected and limit")
		}
	}
	if !hasStart {
		steps, unclear = append(steps, event{Introduced: "0"}), cmp.Or(unclear, errors.New(`a range has no "introduced"`))
	}
	if isUnlimited {
		limit = ""
	}
	// At one version, a span that ends before it comes first, and one that ends with it last.
	turn := func(e event) int {
		return slices.IndexFunc([]string{e.Fixed, e.Introduced, e.Last}, func(s string) bool { return s != "" })
	}
	slices.SortStableFunc(steps, func(a, b event) int {
		switch {
		case a.Introduced == "0":
			return -1
		case b.Introduced == "0":
			return 1
		}
		order, _ := Compare(ecosystem, a.at(), b.at())
		return cmp.Or(order, turn(a)-turn(b))
	})
	return steps, limit, unclear
}
