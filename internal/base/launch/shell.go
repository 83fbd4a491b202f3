package launch

import (
	"cmp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The parser recurses for every level of nesting, and has no limit of its own.
const longestScript = 32 << 10

// readShell reads a POSIX script. One that does not parse is marked so, and
// then read loosely for whatever it shows.
func (c *command) readShell(src source) {
	if !c.enter(src.text) {
		return
	}
	defer c.leave()
	file, err := parseShell(src.text)
	if err != nil {
		c.unparsed("sh -c", src.text)
		c.readLoosely(src, posix)
		return
	}
	s := shellScript{script{source: src, owner: c}}
	s.statements(file.Stmts, ordinary)
	s.finish()
}

// readAside reads a script that c has a shell run, and adds what that downloads, sets and risks.
func (c *command) readAside(words ...word) *command {
	inner := c.child()
	inner.readShell(sourceOf(words, nil))
	c.absorb(inner)
	return inner
}

func parseShell(text string) (*syntax.File, error) {
	if len(text) > longestScript {
		return nil, errTooLong
	}
	return syntax.NewParser().Parse(strings.NewReader(keepURLsWhole(neutralise(text))), "")
}

// neutralise turns the references that a client expands, which are no shell
// syntax, into plain variables of the same length, so that offsets still hold.
func neutralise(text string) string {
	out := []byte(text)
	for i := 0; i+2 < len(text); i++ {
		if text[i] != '$' || text[i+1] != '{' {
			continue
		}
		inner, _, closed := strings.Cut(text[i+2:min(len(text), i+256)], "}")
		if inner != "" && inner[0] == '{' && strings.HasPrefix(text[i+2+len(inner):], "}}") {
			inner += "}" // ${{ secrets.NAME }}
		}
		if closed && strings.ContainsAny(inner, ":./{") && only(inner, "_:./-{} ") {
			copy(out[i+2:], strings.Repeat("_", len(inner)))
		}
	}
	return string(out)
}

// keepURLsWhole hides the & between the parameters of an unquoted URL, which
// nobody means as an operator.
func keepURLsWhole(text string) string {
	out, inURL := []byte(text), false
	for i := range len(text) {
		switch {
		case text[i] <= ' ':
			inURL = false
		case strings.HasPrefix(text[i:], "://"):
			inURL = true
		case inURL && text[i] == '&' && text[i-1] != '&' && opensParameter(text[i+1:]):
			out[i] = '_'
		}
	}
	return string(out)
}

type shellScript struct{ script }

func (s *shellScript) statements(list []*syntax.Stmt, input origin) origin {
	output := ordinary
	for i, stmt := range list {
		if i > 0 && !list[i-1].Background {
			s.chain(";")
		}
		output = max(output, s.statement(stmt, input))
	}
	return output
}

func (s *shellScript) statement(stmt *syntax.Stmt, input origin) origin {
	if stmt.Background {
		s.chain("&")
	}
	for _, r := range stmt.Redirs {
		input = max(input, s.redirect(r))
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		s.assign(cmd.Assigns)
		return s.run(s.words(cmd.Args), input)
	case *syntax.DeclClause:
		s.assign(cmd.Args)
	case *syntax.BinaryCmd:
		left := s.statement(cmd.X, input)
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			s.chain("|")
			return s.statement(cmd.Y, left)
		}
		s.chain(cmd.Op.String())
		return max(left, s.statement(cmd.Y, input))
	case *syntax.Subshell:
		return s.statements(cmd.Stmts, input)
	case *syntax.Block:
		return s.statements(cmd.Stmts, input)
	default:
		return s.within(cmd, input)
	}
	return ordinary
}

// within reads every statement and substitution inside a node, such as the
// branches of an if.
func (s *shellScript) within(node syntax.Node, input origin) origin {
	output, seen := ordinary, false
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Stmt:
			if seen {
				s.chain(";")
			}
			output, seen = max(output, s.statement(n, input)), true
		case *syntax.CmdSubst:
			operator := "$(…)"
			if n.Backquotes {
				operator = "`…`"
			}
			output = max(output, s.substitute(operator, n.Stmts))
		case *syntax.ProcSubst:
			output = max(output, s.substitute("<(…)", n.Stmts))
		default:
			return true
		}
		return false
	})
	return output
}

func (s *shellScript) substitute(operator string, list []*syntax.Stmt) origin {
	s.chain(operator)
	s.nested++
	defer func() { s.nested-- }()
	return s.statements(list, ordinary)
}

// redirect returns the origin of what a redirection feeds its command.
func (s *shellScript) redirect(r *syntax.Redirect) origin {
	target := s.word(r.Word)
	reads := r.Op == syntax.RdrIn && !isLoginFile(target.text)
	s.owner.Opaque = s.owner.Opaque || !reads && !isLog(target.text)
	switch {
	case r.Hdoc != nil:
		return s.within(r.Hdoc, ordinary)
	case strings.HasPrefix(target.text, "/dev/tcp/") || strings.HasPrefix(target.text, "/dev/udp/"):
		return connection
	case r.Op == syntax.RdrIn || r.Op == syntax.WordHdoc:
		return target.origin
	case isDisk(target.text):
		s.owner.warn(wipesDisk)
	}
	return ordinary
}

func (s *shellScript) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name == nil || a.Naked || a.Array != nil {
			s.within(a, ordinary)
			continue
		}
		v := Variable{Name: a.Name.Value}
		if a.Value != nil {
			v.Value = s.word(a.Value).text
		}
		s.owner.Env = append(s.owner.Env, v)
	}
}

func (s *shellScript) words(list []*syntax.Word) []word {
	var words []word
	for _, w := range list {
		switch next := s.word(w); {
		case len(s.parameters) > 0 && (next.text == "$@" || next.text == "${@}"):
			words = append(words, s.parameters[1:]...)
		case len(next.text) == 2 && next.text[0] == '$' && isDigit(next.text[1]) && int(next.text[1]-'0') < len(s.parameters):
			words = append(words, s.parameters[next.text[1]-'0'])
		default:
			words = append(words, next)
		}
	}
	return words
}

func (s *shellScript) word(w *syntax.Word) word {
	out := word{text: unquote(s.text, w.Parts, false), arg: s.argAt(int(w.Pos().Offset()))}
	if o := s.within(w, ordinary); isReference(out.text) {
		out.origin = o
	}
	return out
}

// unquote removes quotes and escapes from a word, and leaves expansions as
// they are written in text.
func unquote(text string, parts []syntax.WordPart, quoted bool) string {
	var out strings.Builder
	for _, part := range parts {
		start, end := min(int(part.Pos().Offset()), len(text)), min(int(part.End().Offset()), len(text))
		written := text[start:max(start, end)]
		switch part := part.(type) {
		case *syntax.Lit:
			if len(written) != len(part.Value) {
				written = part.Value // the parser has joined continued lines
			}
			out.WriteString(unescape(written, quoted))
		case *syntax.SglQuoted:
			// The text has the references that the parser saw neutralised.
			inner := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(written, "$"), "'"), "'")
			out.WriteString(cmp.Or(inner, part.Value))
		case *syntax.DblQuoted:
			out.WriteString(unquote(text, part.Parts, true))
		default:
			out.WriteString(written)
		}
	}
	return out.String()
}

func unescape(literal string, quoted bool) string {
	var out strings.Builder
	for i := 0; i < len(literal); i++ {
		if literal[i] == '\\' && i+1 < len(literal) && (!quoted || strings.IndexByte("\"\\$`", literal[i+1]) >= 0) {
			i++
		}
		out.WriteByte(literal[i])
	}
	return out.String()
}
