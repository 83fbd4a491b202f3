package launch

import (
	"slices"
	"strings"
)

// separate parts the words that were pasted as one argument where a launcher or runtime expects its first own.
func (c *command) separate(name string, args []word) []word {
	isLauncher := listed("npx pnpx bunx uvx uv pipx npm pnpm yarn docker podman", name)
	if !isLauncher && !isRuntime(name) {
		return args
	}
	i := slices.IndexFunc(args, func(w word) bool { return !listed("-y --yes -q --quiet -u -i --rm run dlx", w.text) })
	if i < 0 || !isJoined(args[i].text, isLauncher) {
		return args
	}
	c.Joined = args[i].text
	var parts []word
	for text := range strings.FieldsSeq(c.Joined) {
		parts = append(parts, word{text: text, arg: args[i].arg})
	}
	return slices.Concat(args[:i], parts, args[i+1:])
}

// isJoined tells several words from one that may hold spaces: a path, a range of versions, a reference, or code.
func isJoined(text string, isLauncher bool) bool {
	fields := strings.Fields(text)
	if len(fields) < 2 || isReference(fields[0]) || strings.ContainsAny(fields[0], "{(") {
		return false
	}
	first, second := fields[0], fields[1]
	switch {
	case isFlag(first):
		return only(first, "-") && (isLauncher || listed("-m -u -jar", first))
	case isScript(first):
		return isFlag(second) || !strings.ContainsAny(text[len(first):], `/\`) && !isScript(text)
	case !isLauncher || isLocalPath(first) || !isAlnum(first[len(first)-1]):
		return false
	}
	return isAlnum(second[0]) || len(second) > 1 && second[1] != '=' && strings.IndexByte("-/.~@$", second[0]) >= 0
}
