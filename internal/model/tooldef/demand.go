package tooldef

import (
	"encoding/json"
	"errors"
	"maps"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

// Kind is a set of JSON types.
type Kind uint8

// The kinds. A key that may not be left out has Required beside its types.
const (
	Null Kind = 1 << iota
	Bool
	Number
	String
	List
	Object
	Required
)

var kindNames = [...]string{"null", "true or false", "a number", "a string", "a list", "an object"}

func (k Kind) String() string {
	var names []string
	for i, name := range kindNames {
		if k&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " or ")
}

func kindOf(value any) Kind {
	switch value.(type) {
	case bool:
		return Bool
	case json.Number:
		return Number
	case string:
		return String
	case []any:
		return List
	case map[string]any:
		return Object
	}
	return Null
}

// A Demand says what must stand at one place of a message. It holds wherever the place's parent is there.
type Demand struct {
	// Path is keys with dots between them. "*" is every member of an object, and "[]" every item of a list.
	Path string
	Kind Kind
	// Words lists the strings that may stand there, where not any will do.
	Words []string
	// Check, if set, says what else is wrong with a value of the right kind, or "".
	Check func(value any) string
}

// Demands is a parser's schema. The order is that in which faults are named.
type Demands []Demand

// Nullable is the same demands for a parser that takes null for a key that is left out.
func (all Demands) Nullable() Demands {
	all = slices.Clone(all)
	for i, d := range all {
		if d.Kind&Required == 0 && !strings.HasSuffix(d.Path, "*") && !strings.HasSuffix(d.Path, "[]") {
			all[i].Kind |= Null
		}
	}
	return all
}

// Under is the same demands on what stands at path.
func (all Demands) Under(path string) Demands {
	all = slices.Clone(all)
	for i := range all {
		all[i].Path = join(path, all[i].Path)
	}
	return all
}

// Unmet gives the first demand that a decoded message does not meet, or nil.
func (all Demands) Unmet(tree map[string]any) *Problem {
	for _, d := range all {
		if problem := d.unmet(tree, d.Path); problem != nil {
			return problem
		}
	}
	return nil
}

// UnmetInSchema holds the schema that stands at place, and every schema inside it, to the demands.
func (all Demands) UnmetInSchema(root map[string]any, place string) (first *Problem) {
	walkSchemas(root, place, "", func(schema map[string]any, place, _ string) {
		if first == nil {
			first = all.Unmet(schema).under(place)
		}
	})
	return first
}

func (p *Problem) under(place string) *Problem {
	if p != nil {
		p.Place = strings.TrimSuffix(join(place, p.Place), ".")
	}
	return p
}

func (d Demand) unmet(node any, path string) *Problem {
	if path == "" {
		return d.misfit(node)
	}
	step, rest, _ := strings.Cut(path, ".")
	members, isObject := node.(map[string]any)
	items, _ := node.([]any)
	switch step {
	case "[]":
		for i, item := range items {
			if problem := d.unmet(item, rest); problem != nil {
				return problem.under(strconv.Itoa(i))
			}
		}
	case "*":
		for _, key := range slices.Sorted(maps.Keys(members)) {
			if problem := d.unmet(members[key], rest); problem != nil {
				return problem.under(key)
			}
		}
	default:
		value, present := members[step]
		if present {
			return d.unmet(value, rest).under(step)
		}
		if isObject && rest == "" && d.Kind&Required != 0 {
			return &Problem{Place: step, What: "is missing"}
		}
	}
	return nil
}

func (d Demand) misfit(value any) *Problem {
	text, isString := value.(string)
	switch kind := kindOf(value); {
	case d.Kind&kind == 0:
		return &Problem{What: "is " + kind.String() + ", and must be " + (d.Kind &^ Null).String()}
	case isString && d.Words != nil && !slices.Contains(d.Words, text):
		return &Problem{What: `is "` + text + `", and must be ` + strings.Join(d.Words, " or ")}
	case d.Check != nil && kind != Null:
		if what := d.Check(value); what != "" {
			return &Problem{What: what}
		}
	}
	return nil
}

// NotEmpty is a Check for a string or a list.
func NotEmpty(value any) string {
	if items, isList := value.([]any); value == "" || isList && len(items) == 0 {
		return "is empty"
	}
	return ""
}

// Distinct is a Check for a list of strings.
func Distinct(value any) string {
	items, _ := value.([]any)
	seen := map[string]bool{}
	for _, item := range items {
		text, isString := item.(string)
		if isString && seen[text] {
			return `holds "` + text + `" twice`
		}
		seen[text] = true
	}
	return ""
}

// Count is a Check for a number of things.
func Count(value any) string {
	number, _ := value.(json.Number)
	if n, _ := number.Float64(); n < 0 || n < 1<<53 && n != float64(int64(n)) {
		return "is not a whole number from 0 up"
	}
	return ""
}

// Pattern is a Check for a regular expression. It names only what JavaScript refuses too, which knows more than Go.
func Pattern(value any) string {
	text, _ := value.(string)
	_, err := syntax.Parse(text, syntax.Perl)
	fault, _ := errors.AsType[*syntax.Error](err)
	everywhere := []syntax.ErrorCode{syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingRepeatArgument, syntax.ErrTrailingBackslash}
	if fault != nil && slices.Contains(everywhere, fault.Code) || strings.Contains(text, "(?P<") || strings.HasPrefix(text, "(?i)") {
		return "is no regular expression of JavaScript"
	}
	return ""
}
