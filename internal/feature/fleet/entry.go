package fleet

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// Entry is one server of the registry. Its texts are as the file has them: mask them before showing them.
type Entry struct {
	ID, Name           string
	Package, Transport string
	// Tier is "" where the entry has no valid one.
	Tier       string
	KnownTools []string
	// HealthURL may hold a secret, and is never shown.
	HealthURL    string
	SecretKeys   []string
	RotationDays int
	// RotatedAt is last_rotated, or last_healthy where that is absent. RotatedFrom names which.
	RotatedAt   time.Time
	RotatedFrom string
	Line        int

	// Invalid says why the entry cannot be checked. RotationFault says why only its rotation cannot.
	Invalid       []string
	RotationFault string

	route       document.Route
	lastChecked string
}

func readEntry(node *document.Node, index int) Entry {
	e := Entry{ID: "#" + strconv.Itoa(index+1), Line: node.Pos.Line}
	if !node.Is(document.Map) {
		e.Invalid = []string{"the entry is not an object"}
		return e
	}
	var missing []string
	required := func(key string) string {
		value := node.Get(key)
		text := strings.TrimSpace(value.Scalar())
		switch {
		case value.Is(document.List), value.Is(document.Map), value.Is(document.Bool):
			e.Invalid = append(e.Invalid, key+" is not text")
			return ""
		case text == "":
			missing = append(missing, key)
		}
		return text
	}
	e.ID, e.Name = cmp.Or(required("id"), e.ID), node.Get("name").Scalar()
	e.Package, e.Transport = required("package"), required("transport")
	tier := strings.ToLower(required("tier"))
	if slices.Contains(Tiers(), tier) {
		e.Tier = tier
	} else if tier != "" {
		e.Invalid = append(e.Invalid, "tier is none of load-bearing, supporting and experimental")
	}
	switch tools := node.Get("known_tools"); {
	case absent(tools):
		missing = append(missing, "known_tools")
	case !isTextList(tools):
		e.Invalid = append(e.Invalid, "known_tools is not a list of names")
	default:
		e.KnownTools = tools.Strings()
	}
	// A null there says that the server has never been checked.
	if _, present := node.Field("last_checked"); !present {
		missing = append(missing, "last_checked")
	}
	if len(missing) > 0 {
		e.Invalid = slices.Insert(e.Invalid, 0, "missing "+strings.Join(missing, ", "))
	}
	e.lastChecked = node.Get("last_checked").Scalar()
	e.readHealthURL(node.Get("healthcheck_url"))
	e.readRotation(node)
	return e
}

func absent(value *document.Node) bool {
	return value == nil || value.Is(document.Null) || value.Is(document.String) && strings.TrimSpace(value.Text) == ""
}

func isTextList(value *document.Node) bool {
	return value.Is(document.List) && !slices.ContainsFunc(value.Items, func(item *document.Node) bool { return !item.Is(document.String) })
}

func (e *Entry) readHealthURL(value *document.Node) {
	if absent(value) {
		return
	}
	e.HealthURL = strings.TrimSpace(value.Scalar())
	if address, err := url.Parse(e.HealthURL); err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		e.Invalid = append(e.Invalid, "healthcheck_url is not an http(s) URL")
	}
}

// longestRotation keeps the arithmetic on dates far from overflow.
const longestRotation = 36500

func (e *Entry) readRotation(node *document.Node) {
	e.SecretKeys = keyNames(node.Get("secret_keys"))
	period := node.Get("secret_rotation_days")
	if absent(period) {
		return
	}
	days, err := strconv.ParseFloat(strings.TrimSpace(period.Scalar()), 64)
	if err != nil || days != math.Trunc(days) || days < 0 || days > longestRotation {
		e.RotationFault = "secret_rotation_days is not a whole number of days"
		return
	}
	e.RotationDays = int(days)
	for _, key := range []string{"last_rotated", "last_healthy"} {
		value := node.Get(key)
		if absent(value) || e.RotationDays == 0 {
			continue
		}
		var readable bool
		e.RotatedAt, readable = parseDate(value.Scalar())
		if !readable {
			e.RotationFault = key + " is not a date like 2026-01-31"
		}
		e.RotatedFrom = key
		return
	}
}

// keyNames gives names only, also where someone has written NAME=value or a map of names to values.
func keyNames(keys *document.Node) []string {
	texts := append(keys.Strings(), keys.Scalar())
	for _, field := range keys.Members() {
		texts = append(texts, field.Key)
	}
	var names []string
	for _, text := range texts {
		if name := strings.TrimSpace(upTo(text, "=:")); name != "" {
			names = append(names, secret.Mask(name))
		}
	}
	return lists.SortedSet(names)
}

// parseDate reads ISO 8601 and dates that name their month, as UTC where no zone is given.
// Forms such as 01/02/2026 are ambiguous, and refused.
func parseDate(text string) (time.Time, bool) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{"2006/1/2", "2006-1-2", "2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"} {
		if date, err := time.Parse(layout, text); err == nil {
			return date, true
		}
	}
	text = strings.Replace(text, " ", "T", 1)
	for _, clock := range []string{"", "T15:04:05", "T15:04"} {
		for _, zone := range []string{"", "Z07:00", "Z0700"} {
			if date, err := time.Parse(time.DateOnly+clock+zone, text); err == nil {
				return date, true
			}
		}
	}
	return time.Time{}, false
}

// upTo is the text before the first of those characters, or all of it.
func upTo(text, stops string) string { return text[:strings.IndexAny(text+stops, stops)] }
