package fleet

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
)

// A Term is a field of the registry whose value only the user knows.
type Term string

// The terms, by their keys in the registry.
const (
	Tier         Term = "tier"
	RotationDays Term = "secret_rotation_days"
	LastRotated  Term = "last_rotated"
)

// Terms holds the user's answers by a server's id. Those under "" are for every new entry that they concern.
type Terms map[string]map[Term]*document.Node

// Set takes an answer as it was typed. A tier may be cut short.
func (t Terms) Set(id string, term Term, text string, now time.Time) error {
	value, err := term.parse(strings.ToLower(strings.TrimSpace(text)), now)
	if err != nil {
		return err
	}
	if t[id] == nil {
		t[id] = map[Term]*document.Node{}
	}
	t[id][term] = value
	return nil
}

func (term Term) parse(text string, now time.Time) (*document.Node, error) {
	switch term {
	case Tier:
		at := slices.IndexFunc(Tiers(), func(tier string) bool { return text != "" && strings.HasPrefix(tier, text) })
		if at < 0 {
			return nil, errors.New("the tiers are " + strings.Join(Tiers(), ", "))
		}
		return document.NewString(Tiers()[at]), nil
	case RotationDays:
		days, err := strconv.Atoi(text)
		if err != nil || days < 0 || days > longestRotation {
			return nil, errors.New("a period is a number of days up to " + strconv.Itoa(longestRotation) + ", or 0 for never")
		}
		return &document.Node{Kind: document.Number, Text: strconv.Itoa(days)}, nil
	}
	date, readable := parseDate(text)
	if text == "today" {
		date, readable = now, true
	}
	if !readable || isFuture(date, now) {
		return nil, errors.New("write today, or a past date like 2026-01-31")
	}
	return document.NewString(date.UTC().Format(time.DateOnly)), nil
}

// Lacks reports whether a term concerns a new entry, and has no answer yet.
func (t Terms) Lacks(e Entry, term Term) bool { return t.concerns(e, term) && t.of(e, term) == nil }

func (t Terms) concerns(e Entry, term Term) bool {
	switch term {
	case RotationDays:
		return len(e.SecretKeys) > 0
	case LastRotated:
		period := t.of(e, RotationDays)
		return period != nil && period.Scalar() != "0"
	}
	return true
}

// of is the answer for a new entry, or nil.
func (t Terms) of(e Entry, term Term) *document.Node {
	if own := t[e.ID][term]; own != nil || !t.concerns(e, term) {
		return own
	}
	return t[""][term]
}

// AllTerms lists the terms in the order in which they are asked for.
func AllTerms() []Term { return []Term{Tier, RotationDays, LastRotated} }
