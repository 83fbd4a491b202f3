package wrap

import (
	"fmt"
	"slices"
	"strings"
)

// mostOptional bounds the forms of one command, each of which is checked.
const mostOptional = 10

func (t *tool) isOptional(name string) bool { return slices.Contains(t.Optional, name) }

// allowOmissions ties each flag to the optional value that follows it, and checks every form that the command can take:
// a word that is left out moves the next one into its place.
func (t *tool) allowOmissions() error {
	if len(t.Optional) > mostOptional {
		return fmt.Errorf("a command may have %d optional values at most", mostOptional)
	}
	for i, word := range t.Command {
		at := slices.IndexFunc(word, func(p part) bool { return t.isOptional(p.param) })
		if at < 0 {
			continue
		}
		name, before := word[at].param, word[:at].with("{}")
		if at != len(word)-1 || strings.Contains(before, "{}") || strings.Contains(before, "://") {
			return fmt.Errorf("{%s?} would take other text with it; write it alone, or as --flag={%[1]s?}", name)
		}
		// The program is never a value, so there is a word before.
		flag := t.Command[i-1].with("=")
		if !strings.HasPrefix(before, "-") && strings.HasPrefix(flag, "-") && strings.Trim(flag, "-") != "" && !strings.Contains(flag, "=") {
			t.Command[i-1] = append(t.Command[i-1], part{onlyWith: name})
			t.notes = append(t.notes, fmt.Sprintf("%s leaves out %s along with {%s?}; if that flag takes no value, put -- after it", t.Name, flag, name))
		}
	}
	for omitted := 1; omitted < 1<<len(t.Optional); omitted++ {
		isOmitted := func(p part) bool {
			at := slices.Index(t.Optional, p.param+p.onlyWith)
			return at >= 0 && omitted&(1<<at) != 0
		}
		form := slices.DeleteFunc(slices.Clone(t.Command), func(word template) bool { return slices.ContainsFunc(word, isOmitted) })
		if err := t.checkCommand(form); err != nil {
			return fmt.Errorf("where an optional value is left out, %w", err)
		}
	}
	return nil
}

// checkOptionalInURL allows an optional value only as a whole member of the query, which can be left out.
func (t *tool) checkOptionalInURL(address template) error {
	for i, p := range address {
		before, after := address[:i].with("x"), address[i+1:].with("x")
		whole := strings.Contains(before, "?") && strings.HasSuffix(before, "=") && (after == "" || after[0] == '&')
		if t.isOptional(p.param) && !whole {
			return fmt.Errorf("in a URL, an optional value goes in the query, as in ?key={%s?}", p.param)
		}
	}
	return nil
}
