package change

import (
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// referencesOnly hides all of a value but its references, and the scheme of an Authorization header.
func referencesOnly(value string) string {
	if !secret.HasReference(value) {
		return secret.Hidden
	}
	var out strings.Builder
	for _, scheme := range []string{"Bearer ", "Basic ", "token "} {
		if rest, ok := strings.CutPrefix(value, scheme); ok {
			out.WriteString(scheme)
			value = rest
		}
	}
	if isBareReference(value) {
		return out.String() + value
	}
	for literal := false; value != ""; {
		shown, length := bracedReference(value)
		if length == 0 && !literal {
			shown = secret.Hidden
		}
		out.WriteString(shown)
		literal, value = length == 0, value[max(length, 1):]
	}
	return secret.Mask(out.String())
}

const (
	// longestStored keeps the search for a reference to a stored secret linear.
	longestStored = 128

	upperName = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	anyName   = upperName + "abcdefghijklmnopqrstuvwxyz."
)

func isMadeOf(text, characters string) bool {
	return text != "" && strings.Trim(text, characters) == ""
}

// isBareReference accepts $NAME and %NAME% only as a whole value, since a password may hold those signs too.
func isBareReference(value string) bool {
	name, ok := strings.CutPrefix(value, "$")
	if !ok && strings.HasPrefix(value, "%") {
		name, ok = strings.CutSuffix(value[1:], "%")
	}
	return ok && isMadeOf(name, upperName)
}

// bracedReference reads ${NAME}, ${env:NAME}, {env:NAME} or ${{ secrets.NAME }} at the start of text. A default is hidden.
func bracedReference(text string) (shown string, length int) {
	if whole, _, _ := strings.Cut(text[:min(len(text), longestStored)], "}"); strings.HasPrefix(whole, "{") {
		if stored := secret.StoredIn(whole + "}"); len(stored) == 1 && strings.HasPrefix(text, stored[0].String()) {
			return stored[0].String(), len(stored[0].String())
		}
	}
	for _, braces := range [][2]string{{"${{", "}}"}, {"${", "}"}, {"{env:", "}"}, {"{file:", "}"}} {
		rest, opens := strings.CutPrefix(text, braces[0])
		if !opens {
			continue
		}
		inside, _, closes := strings.Cut(rest, braces[1])
		length = len(braces[0]) + len(inside) + len(braces[1])
		name, _, hasDefault := strings.Cut(inside, ":-")
		switch {
		case !closes || secret.KeyPastedAt(text, 0) || !isReferenceName(strings.TrimSpace(name), braces[0] == "{file:"):
			return "", 0
		case hasDefault:
			return braces[0] + name + ":-" + secret.Hidden + braces[1], length
		}
		return text[:length], length
	}
	return "", 0
}

func isReferenceName(name string, isPath bool) bool {
	for _, source := range []string{"env:", "input:", "config:", "command:", "file:", "localEnv:"} {
		if rest, ok := strings.CutPrefix(name, source); ok {
			name, isPath = rest, true
		}
	}
	return isMadeOf(name, anyName) || isPath && isMadeOf(name, anyName+"-/~")
}
