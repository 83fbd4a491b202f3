package launch

import (
	"slices"
	"strings"
)

// listed reports whether item is in a list of words that white space separates.
// Tables are constants in this form so that they cost nothing at start-up.
func listed(list, item string) bool {
	if !strings.Contains(list, item) {
		return false
	}
	for word := range strings.FieldsSeq(list) {
		if word == item {
			return true
		}
	}
	return false
}

// option is a flag with its value, if it has one.
type option struct {
	name   string
	value  word
	valued bool
}

func (o option) String() string {
	if o.valued {
		return o.name + "=" + o.value.text
	}
	return o.name
}

// valueOf is the value of the first option that has one of the names.
func valueOf(options []option, names string) string {
	for _, o := range options {
		if listed(names, o.name) {
			return o.value.text
		}
	}
	return ""
}

func isFlag(text string) bool { return len(text) > 1 && text[0] == '-' }

// nextOption reads the flag that opens words. valued lists the flags that take
// the next word as their value.
func nextOption(words []word, valued string) (option, []word) {
	w := words[0]
	if name, value, ok := strings.Cut(w.text, "="); ok && (strings.HasPrefix(name, "--") || listed(valued, name)) {
		w.text = value
		return option{name, w, true}, words[1:]
	}
	if listed(valued, w.text) && len(words) > 1 {
		return option{w.text, words[1], true}, words[2:]
	}
	return option{name: w.text}, words[1:]
}

// leadingOptions reads flags up to the first operand, or past "--".
func leadingOptions(words []word, valued string) ([]option, []word) {
	var options []option
	for len(words) > 0 && isFlag(words[0].text) {
		if words[0].text == "--" {
			return options, words[1:]
		}
		var o option
		o, words = nextOption(words, valued)
		options = append(options, o)
	}
	return options, words
}

// mixedOptions reads flags wherever they stand before "--", and returns them
// with the operands.
func mixedOptions(words []word, valued string) (options []option, operands []word) {
	for len(words) > 0 {
		switch {
		case words[0].text == "--":
			return options, append(operands, words[1:]...)
		case isFlag(words[0].text):
			var o option
			o, words = nextOption(words, valued)
			options = append(options, o)
		default:
			operands, words = append(operands, words[0]), words[1:]
		}
	}
	return options, operands
}

// subcommand returns what follows the given words, if words open with them.
func subcommand(words []word, path ...string) ([]word, bool) {
	if len(words) < len(path) || !slices.Equal(texts(words[:len(path)]), path) {
		return nil, false
	}
	return words[len(path):], true
}

// quietFlags change how a launcher talks, not what it runs.
const quietFlags = `-y --yes -q -qq --quiet -s --silent -v --verbose --no-progress --color --no-color --loglevel --reporter
	--no-audit --no-fund --no-update-notifier --verbosity`

func (c *command) keepOptions(options ...option) {
	for _, o := range options {
		if !listed(quietFlags, o.name) {
			c.Options = append(c.Options, o.String())
		}
	}
}

// keepCommandName records which of a package's programs runs, unless it is
// the one that would run anyway.
func (c *command) keepCommandName(name string) {
	if c.Package == nil || c.Package.baseName() != name {
		c.Options = append(c.Options, name)
	}
}
