package change

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/client/known"
)

// masked gives a file's text, and its lines as they may be shown, one for one. It goes by the tree, because a line
// alone does not tell that it lies under "env" or follows "--token". Values outside the part being edited are hidden
// whatever they are: that is where clients keep account data and history.
func masked(content []byte, syntax document.Syntax, routes []document.Route, hidden ...string) (text string, lines []string) {
	decoded, _ := document.DecodeText(content)
	pieces, err := document.Pieces(decoded, syntax, areasOf(routes)...)
	if err != nil {
		return string(decoded), nil
	}
	m := masker{arguments: map[*document.Node][]string{}, hidden: hidden}
	secrets := slices.Clone(hidden)
	for _, piece := range pieces {
		if piece.Role == document.Value && isUnderSecretName(piece.Route) && !secret.HasReference(piece.Node.Text) {
			secrets = append(secrets, piece.Node.Text)
		}
	}
	m.known = secret.NewMasker(secrets...)
	var shown strings.Builder
	for _, piece := range pieces {
		switch raw := string(piece.Text); piece.Role {
		case document.Punctuation:
			shown.WriteString(raw)
		case document.Key:
			m.besideSecret = false
			shown.WriteString(eachLine(raw, secret.Mask))
		case document.Comment:
			shown.WriteString(eachLine(raw, m.comment))
		case document.Unread:
			shown.WriteString(hideUnread(raw))
		case document.Value:
			m.inCode, m.besideSecret = false, holdsVariables(piece.Route) || isUnderSecretName(piece.Route)
			shown.WriteString(m.value(piece, raw))
		}
	}
	return string(decoded), strings.SplitAfter(shown.String(), "\n")
}

func areasOf(routes []document.Route) (areas []document.Route) {
	seen := map[string]bool{}
	for _, route := range routes {
		area := areaOf(route)
		if !seen[nameOf(area)] {
			areas, seen[nameOf(area)] = append(areas, area), true
		}
	}
	return areas
}

// nameOf makes a route the key of a map.
func nameOf(route document.Route) string { return fmt.Sprintf("%q", route) }

// areaOf is the part of a file that may be shown around an edit: the servers that it is among, or else just its value.
func areaOf(route document.Route) document.Route {
	for i, step := range route {
		name := strings.ToLower(step)
		if isIndex(step) && i > 0 {
			return route[:i]
		}
		if !strings.ContainsAny(name, `/\`) && (strings.Contains(name, "mcp") || strings.Contains(name, "servers") || name == "extensions") {
			return route[:i+1]
		}
	}
	return route
}

func isIndex(step string) bool {
	_, err := strconv.Atoi(step)
	return err == nil
}

// eachLine changes the text of every line, and leaves indentation and line ends.
func eachLine(text string, change func(string) string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		start := len(line) - len(strings.TrimLeft(line, " \t\r\n"))
		end := max(start, len(strings.TrimRight(line, "\r\n")))
		out.WriteString(line[:start])
		if end > start {
			out.WriteString(change(line[start:end]))
		}
		out.WriteString(line[end:])
	}
	return out.String()
}

func hide(string) string { return secret.Hidden }

// hideUnread keeps only the outer brackets or quotes of a JSON value.
func hideUnread(raw string) string {
	switch last := len(raw) - 1; {
	case raw == "true", raw == "false", raw == "null":
		return raw
	case strings.IndexByte(`{["`, raw[0]) >= 0:
		return raw[:1] + eachLine(raw[1:last], hide) + raw[last:]
	}
	return secret.Hidden
}

type masker struct {
	// arguments holds each list's items, masked as one command line.
	arguments map[*document.Node][]string
	// inCode is set after a comment that may go on with a secret in the next.
	inCode bool
	// besideSecret is set from a hidden value to the next key, where people note an old or a spare one.
	besideSecret bool
	// known hides the file's secrets where they turn up again.
	known secret.Masker
	// hidden are values that are secret as a whole, however short.
	hidden []string
}

func (m *masker) value(piece document.Piece, raw string) string {
	shown := m.scalar(piece)
	switch {
	case strings.Contains(raw, "\n") && (shown != piece.Node.Text || strings.Contains(raw, "#")):
		return eachLine(raw, hide)
	case shown == piece.Node.Text:
		return raw
	case raw[0] == '"' || raw[0] == '\'' || strings.Contains(shown, "\n"):
		return strconv.Quote(shown)
	}
	return shown
}

func (m *masker) scalar(piece document.Piece) string {
	n, text := piece.Node, piece.Node.Text
	switch {
	case text == "", n.Is(document.Bool) && !holdsVariables(piece.Route):
		return text
	case piece.Foreign, slices.Contains(m.hidden, text):
		return secret.Hidden
	case slices.Contains(piece.Route, "secret_keys") && secret.VariableName(text):
		return text
	case slices.Contains(piece.Route, "healthcheck_url") && strings.Contains(text, "?"):
		// Monitors take their key under any name.
		address, _, _ := strings.Cut(text, "?")
		text = address + "?" + secret.Hidden
	case piece.Shared, holdsVariables(piece.Route), isUnderSecretName(piece.Route):
		return referencesOnly(text)
	case piece.Parent.Is(document.List):
		if m.arguments[piece.Parent] == nil {
			var words []string
			for _, item := range piece.Parent.Items {
				words = append(words, item.Text)
			}
			m.arguments[piece.Parent] = secret.MaskArgs(words)
		}
		index, _ := strconv.Atoi(piece.Route[len(piece.Route)-1])
		text = m.arguments[piece.Parent][index]
	case piece.Parent != nil && piece.Route[len(piece.Route)-1] == "value" && secret.SensitiveName(piece.Parent.Get("name").Scalar()):
		return referencesOnly(text)
	}
	// Some clients take a whole command line in one string.
	return strings.Join(secret.MaskArgs(strings.Split(m.known.Mask(text), " ")), " ")
}

func holdsVariables(route document.Route) bool {
	return slices.ContainsFunc(route, func(key string) bool {
		name := strings.ToLower(key)
		return !known.NamesVariables(name) && (client.RoleUnder(name) != client.Other || suggestsVariables(key))
	})
}

// suggestsVariables covers misspelt keys and those of clients that we do not know, which hold secrets all the same.
func suggestsVariables(key string) bool {
	name := strings.ToLower(key)
	return name == "envvars" || name == "header" || strings.HasPrefix(name, "environment") ||
		strings.HasSuffix(name, "headers") || strings.HasSuffix(name, "_env") || strings.HasSuffix(key, "Env")
}

// isUnderSecretName looks at the keys within an entry. A server's own name says nothing about its command.
func isUnderSecretName(route document.Route) bool {
	within := route[max(0, min(len(areaOf(route))+1, len(route)-1)):]
	return slices.ContainsFunc(within, func(key string) bool { return !known.NamesVariables(key) && secret.SensitiveName(key) })
}

// comment shows prose, but not a setting that was commented out or what follows a word such as "password".
func (m *masker) comment(line string) string {
	body := strings.TrimLeft(line, "#/* \t")
	marker := line[:len(line)-len(body)]
	words := strings.Fields(body)
	if len(words) > 0 && m.besideSecret || len(words) == 1 && m.inCode {
		return marker + secret.Hidden
	}
	cut := strings.IndexAny(body, ":=\"`[{")
	if strings.HasPrefix(body, "-") || strings.HasPrefix(body, "'") {
		cut = 0
	}
	offset := 0
	for _, word := range words {
		start := offset + strings.Index(body[offset:], word)
		offset = start + len(word)
		if cut >= 0 && offset > cut {
			break
		}
		if isOpaque(word) {
			cut = start
		} else if name := strings.TrimFunc(word, unicode.IsPunct); word[0] == '-' || secret.SensitiveName(name) || strings.EqualFold(name, "key") {
			cut = offset
		}
	}
	m.inCode = cut >= 0
	if !m.inCode || cut == len(body) {
		return m.known.Mask(line)
	}
	return strings.TrimSpace(m.known.Mask(marker+body[:cut])) + " " + secret.Hidden
}

// isOpaque reports whether a word of a comment mixes letters and digits, as passwords do and prose does not, or looks like a key.
func isOpaque(word string) bool {
	bare := strings.Trim(word, "()<>,.;")
	return len(word) >= 6 && strings.ContainsFunc(word, unicode.IsDigit) && strings.ContainsFunc(word, unicode.IsLetter) || secret.MaskArgs([]string{bare})[0] != bare
}
