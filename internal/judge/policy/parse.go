package policy

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
)

// formatVersion is the newest format that this build reads.
const formatVersion = 1

func mistake(pos document.Pos, format string, args ...any) error {
	return &document.Error{Pos: pos, Cause: secret.Mask(fmt.Sprintf(format, args...))}
}

// A key is one name that a table may have, and how to read its value.
type key struct {
	name string
	read func(document.Field) error
}

// readTable refuses any key that it does not know, since a mistyped one would silently loosen the policy.
func readTable(title string, table document.Field, keys ...key) error {
	if !table.Value.Is(document.Map) {
		return mistake(table.Pos, "%s must be a table: write %s, with its keys below", table.Key, title)
	}
	for _, field := range table.Value.Fields {
		i := slices.IndexFunc(keys, func(k key) bool { return k.name == field.Key })
		if i < 0 {
			var names []string
			for _, k := range keys {
				names = append(names, k.name)
			}
			return mistake(field.Pos, "%s has no key %q; its keys are %s", title, field.Key, strings.Join(names, ", "))
		}
		if err := keys[i].read(field); err != nil {
			return err
		}
	}
	return nil
}

func (p *Policy) parse(root *document.Node) error {
	p.blank = root == nil || len(root.Fields) == 0
	if p.blank {
		return nil
	}
	// The version goes first, since a newer format explains any key that we do not know.
	if field, given := root.Field("version"); given {
		var version int
		if err := readCount(field, &version); err != nil {
			return err
		}
		if version > formatVersion {
			return mistake(field.Pos, "this is format %d, and this mcpvet reads %d: upgrade mcpvet", version, formatVersion)
		}
	}
	return readTable("a policy", document.Field{Value: root},
		key{"version", func(document.Field) error { return nil }},
		key{"allow", func(f document.Field) error { p.allow = &lists{}; return p.allow.parse(f) }},
		key{"deny", p.deny.parse},
		key{"severity", p.parseSeverities},
		key{"budget", func(f document.Field) error {
			return readTable("[budget]", f, key{"tokens", func(f document.Field) error { return readCount(f, &p.budget) }})
		}},
		key{"ignore", p.parseIgnores},
		key{"lock", p.parseLock},
		key{"projects", func(f document.Field) error {
			return readTable("[projects]", f, key{"exceptions", p.parseProjectExceptions})
		}},
	)
}

func (p *Policy) parseLock(table document.Field) error {
	p.lockSource.line = table.Pos.Line
	err := readTable("[lock]", table, p.lockSource.keys(key{"file", func(f document.Field) error { return readText(f, &p.lock) }})...)
	switch {
	case err != nil:
		return err
	case p.lock == "":
		return mistake(table.Pos, "[lock] needs its file: add file = \"…\"")
	case !filepath.IsAbs(p.lock):
		p.lock = filepath.Join(filepath.Dir(p.File), p.lock)
	}
	return nil
}

func (p *Policy) parseProjectExceptions(field document.Field) error {
	if !field.Value.Is(document.List) {
		return mistake(field.Pos, "exceptions must be a list of rules: write exceptions = [\"*\"]")
	}
	for _, item := range field.Value.Items {
		if err := checkRule(item.Pos, item.Text); err != nil && item.Text != "*" {
			return err
		}
		p.projectExceptions = append(p.projectExceptions, item.Text)
	}
	return nil
}

// keys adds those of a reason and a contact to a table's own.
func (s *source) keys(own ...key) []key {
	return append(own,
		key{"reason", func(f document.Field) error { return readRemark(f, &s.reason) }},
		key{"contact", func(f document.Field) error { return readRemark(f, &s.contact) }},
	)
}

// readRemark makes a text fit to stand within a line of a finding.
func readRemark(field document.Field, into *string) error {
	const longest = 500
	if err := readText(field, into); err != nil {
		return err
	}
	if utf8.RuneCountInString(*into) > longest {
		return mistake(field.Pos, "%s may have %d characters at most", field.Key, longest)
	}
	*into = secret.Printable(secret.Mask(strings.Join(strings.Fields(strings.TrimSuffix(*into, ".")), " ")))
	return nil
}

func (l *lists) parse(table document.Field) error {
	l.line = table.Pos.Line
	return readTable("["+table.Key+"]", table, l.keys(
		key{"packages", func(f document.Field) error { return readPatterns(f, &l.packages, parsePackage) }},
		key{"hosts", func(f document.Field) error { return readPatterns(f, &l.hosts, parseHost) }},
		key{"commands", func(f document.Field) error { return readPatterns(f, &l.commands, parseCommand) }},
	)...)
}

// sourced is a pointer to a pattern.
type sourced[T any] interface {
	*T
	set(source)
}

func (s *source) set(to source) { *s = to }

func readPatterns[T any, P sourced[T]](field document.Field, into *[]T, parse func(string) (T, error)) error {
	if !field.Value.Is(document.List) {
		return mistake(field.Pos, "%s must be a list: write %[1]s = [\"…\"]", field.Key)
	}
	for _, item := range field.Value.Items {
		var from source
		if item.Is(document.Map) {
			ownKey := key{"pattern", func(document.Field) error { return nil }}
			if err := readTable("a pattern", document.Field{Value: item}, from.keys(ownKey)...); err != nil {
				return err
			}
			item = cmp.Or(item.Get("pattern"), item)
		}
		text := strings.TrimSpace(item.Text)
		if !item.Is(document.String) || text == "" {
			return mistake(item.Pos, "each of the %s must be a pattern in quotes, or {pattern = \"…\", reason = \"…\"}", field.Key)
		}
		if secret.Printable(text) != text {
			return mistake(item.Pos, "%+q holds a character that cannot be seen; type it again", text)
		}
		pattern, err := parse(text)
		if err != nil {
			return mistake(item.Pos, "%q %v", text, err)
		}
		from.line = item.Pos.Line
		P(&pattern).set(from)
		*into = append(*into, pattern)
	}
	return nil
}

func readCount(field document.Field, into *int) error {
	count, err := strconv.ParseInt(field.Value.Text, 0, 32)
	if err != nil || count < 1 || !field.Value.Is(document.Number) {
		return mistake(field.Pos, "%s must be a whole number above 0, without quotes", field.Key)
	}
	*into = int(count)
	return nil
}

func readText(field document.Field, into *string) error {
	*into = strings.TrimSpace(field.Value.Text)
	if !field.Value.Is(document.String) || *into == "" {
		return mistake(field.Pos, "%s must be one text in quotes, and not empty", field.Key)
	}
	return nil
}

func (p *Policy) parseSeverities(table document.Field) error {
	if !table.Value.Is(document.Map) {
		return mistake(table.Pos, "severity must be a table: write [severity], with RULE = \"high\" below")
	}
	p.severity = map[string]rating{}
	for _, field := range table.Value.Fields {
		if err := checkRule(field.Pos, field.Key); err != nil {
			return err
		}
		var severity rule.Severity
		if err := severity.UnmarshalText([]byte(strings.TrimSpace(field.Value.Text))); err != nil {
			return mistake(field.Pos, "%v; to hide a finding, write an [[ignore]]", err)
		}
		p.severity[field.Key] = rating{severity, field.Pos.Line}
	}
	return nil
}

func checkRule(pos document.Pos, id string) error {
	if rule.ByID(id) == nil {
		return mistake(pos, "there is no rule %q; mcpvet rules lists them", id)
	}
	return nil
}
