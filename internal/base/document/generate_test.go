package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// author writes random documents in many layouts. It shares no code with the splicer.
type author struct {
	t        *rapid.T
	syntax   Syntax
	comments bool
	unit     string
	serial   int
}

func (a *author) chance() bool { return rapid.IntRange(0, 2).Draw(a.t, "chance") == 2 }

func drawValue(t *rapid.T, depth int) *Node {
	switch kind := rapid.IntRange(0, 2+min(depth, 1)*4).Draw(t, "kind"); kind {
	case 0:
		return newNumber(strconv.Itoa(rapid.IntRange(-2, 2).Draw(t, "number")))
	case 1:
		return NewBool(rapid.Bool().Draw(t, "bool"))
	case 2:
		return NewString(rapid.SampledFrom([]string{"npx", "-y", "", "no", "1.0", "a: b", "x #y", "//", `C:\d`, "é😀", "l1\nl2\n", `"'`, "${K}", "@s/p", "a,]"}).Draw(t, "text"))
	case 3, 4:
		list := NewList()
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			if kind == 3 {
				list.Items = append(list.Items, drawValue(t, depth-1))
			} else {
				list.Items = append(list.Items, drawMap(t, depth-1))
			}
		}
		return list
	}
	return drawMap(t, depth)
}

func drawMap(t *rapid.T, depth int) *Node {
	n := NewMap()
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"a", "b", "env", "d.e", "é", "k k"}), 0, 3, rapid.ID).Draw(t, "keys") {
		n.Fields = append(n.Fields, Field{Key: key, Value: drawValue(t, max(0, depth-1))})
	}
	return n
}

func (a *author) comment() string {
	if !a.comments || !a.chance() {
		return ""
	}
	a.serial++
	if a.syntax == JSON {
		return fmt.Sprintf([]string{" // note%d, }", " /* note%d, } */"}[a.serial%2], a.serial)
	}
	return fmt.Sprintf(" # note%d, }", a.serial)
}

// lineBreak ends a line, and may add an empty one or a comment.
func (a *author) lineBreak() string {
	text := a.comment() + "\n"
	if a.chance() {
		text += strings.TrimSpace(a.comment()) + "\n"
	}
	return text
}

func (a *author) key(key string) string {
	if a.syntax != JSON && strings.Trim(key, "abenv") == "" && !a.chance() {
		return key
	}
	return strconv.Quote(key)
}

func (a *author) brackets(n *Node, indent string) string {
	switch {
	case n.Is(String) && a.syntax != JSON && !strings.ContainsAny(n.Text, "'\n") && a.chance():
		return "'" + n.Text + "'"
	case n.Is(String) && (a.syntax != YAML || n.Text != "npx"):
		return strconv.Quote(n.Text)
	case !isContainer(n):
		return n.Text
	}
	spread, members := a.chance() || a.syntax == JSON && a.chance(), written(n)
	text, closing := "{", "}"
	if n.Is(List) {
		text, closing = "[", "]"
	}
	for i, member := range members {
		if spread {
			text += a.lineBreak() + indent + a.unit
		}
		if n.Is(Map) && a.syntax == TOML {
			key := a.key(member.Key)
			for len(member.Value.Fields) == 1 && a.chance() {
				member = member.Value.Fields[0]
				key += "." + a.key(member.Key)
			}
			text += key + " = "
		} else if n.Is(Map) {
			text += a.key(member.Key) + ": "
		}
		if text += a.brackets(member.Value, indent+a.unit); i < len(members)-1 || a.comments && a.chance() {
			text += ", "
		}
	}
	if spread {
		text += a.lineBreak() + indent
	}
	return text + closing
}

func (a *author) yaml(n *Node, indent string) (text string) {
	for _, member := range written(n) {
		value, inner := member.Value, indent+a.unit
		if n.Is(List) {
			text += indent + "-"
		} else if text += indent + a.key(member.Key) + ":"; value.Is(List) && a.chance() {
			inner = indent
		}
		switch {
		case value.Text == "l1\nl2\n" && a.chance():
			text += " |\n" + indent + "        l1\n" + indent + "        l2\n"
		case !isFilled(value) || a.chance():
			text += " " + a.brackets(value, indent+a.unit) + a.lineBreak()
		case n.Is(List) && !a.chance():
			text += " " + strings.TrimLeft(a.yaml(value, indent+"  "), " ")
		default:
			text += a.lineBreak() + a.yaml(value, inner)
		}
	}
	return text
}

func (a *author) toml(n *Node, path, dots string) (lines, sections string) {
	for _, field := range n.Fields {
		key, value := a.key(field.Key), field.Value
		switch {
		case value.Is(Map) && !isEmpty(value) && a.chance():
			own, below := a.toml(value, path+key+".", dots+key+".")
			lines, sections = lines+own, sections+below
		case value.Is(Map) && !a.chance():
			own, below := a.toml(value, path+key+".", "")
			if own != "" || below == "" || a.chance() {
				sections += "[" + path + key + "]" + a.lineBreak()
			}
			sections += own + below
		case len(value.Items) > 0 && !slices.ContainsFunc(value.Items, func(n *Node) bool { return !n.Is(Map) }) && !a.chance():
			for _, item := range value.Items {
				own, below := a.toml(item, path+key+".", "")
				sections += "[[ " + path + key + " ]]" + a.lineBreak() + own + below
			}
		default:
			lines += dots + key + " = " + a.brackets(value, "") + a.lineBreak()
		}
	}
	return lines, sections
}

func drawDocument(t *rapid.T, syntax Syntax, comments bool) (text string, tree *Node) {
	a := author{t: t, syntax: syntax, comments: comments, unit: rapid.SampledFrom([]string{"  ", "    "}).Draw(t, "unit")}
	tree = drawMap(t, 4)
	tree.Fields = append(tree.Fields, Field{Key: "servers", Value: drawMap(t, 3)})
	switch syntax {
	case JSON:
		text = a.brackets(tree, "") + a.lineBreak()
	case YAML:
		text = a.yaml(tree, "")
	case TOML:
		lines, sections := a.toml(tree, "", "")
		text = lines + sections
	}
	if !strings.HasSuffix(text, " l2\n") && a.chance() {
		text = strings.TrimRight(text, "\n")
	}
	if a.chance() {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if a.chance() {
		text = string(markedUTF8) + text
	}
	return text, tree
}

func newNumber(text string) *Node { return &Node{Kind: Number, Text: text} }
