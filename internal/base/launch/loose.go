package launch

import "strings"

// dialect is a shell syntax for which there is no parser at hand.
type dialect uint8

const (
	posix dialect = iota // a script that did not parse
	batch
	powershell
)

// looseScript reads words, quotes, operators and brackets, which is all that
// one-line launches use.
type looseScript struct {
	script
	dialect dialect
	at      int
}

func (c *command) readLoosely(src source, d dialect) {
	s := looseScript{script: script{source: src, owner: c}, dialect: d}
	s.list(0)
	s.finish()
}

// list reads commands up to closer, and returns the origin of their output.
func (s *looseScript) list(closer byte) origin {
	if !s.owner.enter(s.text) {
		s.at = len(s.text)
		return ordinary
	}
	defer s.owner.leave()
	var words []word
	input, output, pending := ordinary, ordinary, ""
	flush := func() origin {
		if len(words) == 0 {
			return ordinary
		}
		if pending != "" {
			s.chain(pending)
		}
		result := s.command(words, input)
		words, output = nil, max(output, result)
		return result
	}
	for s.at < len(s.text) {
		c := s.text[s.at]
		if c == closer && closer != 0 {
			s.at++
			flush()
			return output
		}
		switch operator := s.operator(); {
		case c == ' ' || c == '\t' || c == '\r':
			s.at++
		case operator == "&" && s.dialect == powershell && len(words) == 0:
			s.at++ // the call operator
		case operator != "":
			s.at += len(operator)
			ran := len(words) > 0
			input = flush()
			if operator != "|" {
				input = ordinary
			}
			if ran {
				pending = strings.Replace(operator, "\n", ";", 1)
			}
		case s.skipRedirection(closer):
		default:
			words = append(words, s.word(closer))
		}
	}
	if closer != 0 {
		s.giveUp()
	}
	flush()
	return output
}

func (s *looseScript) giveUp() {
	s.owner.Opaque = true
	if s.owner.Script != nil {
		s.owner.Script.Unparsed = true
	}
}

// operator returns the operator at the present position, or "".
func (s *looseScript) operator() string {
	rest := s.text[s.at:]
	switch {
	case strings.HasPrefix(rest, "&&") || strings.HasPrefix(rest, "||"):
		return rest[:2]
	case rest[0] == '|' || rest[0] == '&' || rest[0] == '\n' || rest[0] == ';' && s.dialect != batch:
		return rest[:1]
	}
	return ""
}

// skipRedirection passes over 2>&1, >nul and the like.
func (s *looseScript) skipRedirection(closer byte) bool {
	rest := s.text[s.at:]
	if isDigit(rest[0]) || rest[0] == '*' {
		rest = rest[1:]
	}
	if !strings.HasPrefix(rest, ">") {
		return false
	}
	s.at = len(s.text) - len(strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(rest, ">"), "&"), " "))
	if s.at < len(s.text) {
		target := s.word(closer)
		s.owner.Opaque = s.owner.Opaque || !isLog(target.text)
	}
	return true
}

func (s *looseScript) word(closer byte) word {
	w := word{arg: s.argAt(s.at)}
	var text strings.Builder
	var quote byte
	for s.at < len(s.text) {
		c, rest := s.text[s.at], s.text[s.at+1:]
		switch {
		case s.escapes(c, quote) && rest != "":
			text.WriteByte(rest[0])
			s.at += 2
			continue
		case c == '$' && strings.HasPrefix(rest, "(") && quote != '\'' && s.dialect != batch:
			s.chain("$(…)")
			w.origin = max(w.origin, s.group(&text, 2, ')'))
			continue
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			text.WriteByte(c)
		case c == '"' || c == '\'' && s.dialect != batch:
			quote = c
		case c == '(' && (s.dialect == powershell || text.Len() == 0):
			w.origin = max(w.origin, s.group(&text, 1, ')'))
			continue
		case c == '{' && s.dialect == powershell && text.Len() == 0 && !strings.HasPrefix(rest, "env:"):
			w.origin = max(w.origin, s.group(&text, 1, '}'))
			continue
		case c == '&' && strings.Contains(text.String(), "://") && opensParameter(rest):
			text.WriteByte(c)
		case strings.IndexByte(" \t\r", c) >= 0, c == closer && closer != 0 && !inReference(text.String(), c), s.operator() != "":
			return s.classify(w, text.String())
		default:
			text.WriteByte(c)
		}
		s.at++
	}
	if quote != 0 {
		s.giveUp()
	}
	return s.classify(w, text.String())
}

// opensParameter tells the &b=2 of a URL from the &calc of a chain.
func opensParameter(rest string) bool {
	end := strings.IndexAny(rest, "= ")
	return end > 0 && rest[end] == '=' && only(rest[:end], "_.-[]%")
}

func inReference(text string, closer byte) bool {
	return closer == '}' && strings.LastIndexByte(text, '{') > strings.LastIndexByte(text, '}')
}

func (s *looseScript) escapes(c, quote byte) bool {
	return s.dialect == batch && c == '^' && quote == 0 || s.dialect == powershell && c == '`' && quote != '\''
}

// group reads bracketed commands, and adds them to the word as written.
func (s *looseScript) group(text *strings.Builder, opener int, closer byte) origin {
	start := s.at
	s.at += opener
	if closer == ')' && s.dialect != batch {
		s.nested++
		defer func() { s.nested-- }()
	}
	output := s.list(closer)
	text.WriteString(s.text[start:s.at])
	return output
}

// classify recognises the .NET calls that download or decode.
func (s *looseScript) classify(w word, text string) word {
	w.text = text
	if s.dialect == powershell && strings.Contains(text, "(") {
		switch lower := strings.ToLower(text); {
		case strings.Contains(lower, ".downloadstring("):
			w.origin = downloaded
		case strings.Contains(lower, "::frombase64string("):
			w.origin = max(w.origin, decoded)
		}
	}
	return w
}

// command reads one command, or the assignment or expression in its place.
func (s *looseScript) command(words []word, input origin) origin {
	first := strings.ToLower(words[0].text)
	switch {
	case first == "set" && s.dialect == batch, first == "export" && s.dialect == posix:
		s.owner.readAssignments([]word{{text: strings.Join(texts(words[1:]), " ")}})
		return ordinary
	case s.dialect == posix:
		return s.run(s.owner.readAssignments(words), input)
	case s.dialect == batch && first == "start":
		return s.run(skipStartOptions(words[1:]), input)
	case s.dialect == batch:
		words[0].text = strings.TrimPrefix(words[0].text, "@")
	case strings.HasPrefix(first, "$env:") && (strings.Contains(first, "=") || len(words) > 1 && strings.HasPrefix(words[1].text, "=")):
		name, value, _ := strings.Cut(strings.Join(texts(words), " ")[len("$env:"):], "=")
		s.owner.Env = append(s.owner.Env, Variable{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)})
		return ordinary
	case strings.HasPrefix(first, "iex(") || strings.HasPrefix(first, "invoke-expression(") || strings.HasPrefix(first, "[scriptblock]::create("):
		s.owner.runs(words[0].origin)
		return ordinary
	case first == "new-object" && len(words) > 1 && strings.Contains(strings.ToLower(words[1].text), "sockets.tcpclient"):
		if containsAny(strings.ToLower(s.text), "iex", "invoke-expression") {
			s.owner.warn(reverseShell)
		}
	case strings.HasPrefix(first, "$") && len(words) > 2 && words[1].text == "=":
		return s.command(words[2:], input)
	}
	if first == "" || strings.ContainsAny(first[:1], "({[") && !strings.HasPrefix(first, "{env:") {
		// One that calls .NET can do anything.
		s.owner.Opaque = s.owner.Opaque || s.dialect == powershell
		return words[0].origin // an expression, whose commands have been read
	}
	return s.run(words, input)
}

func skipStartOptions(words []word) []word {
	for len(words) > 0 && (words[0].text == "" || strings.HasPrefix(words[0].text, "/")) {
		words = words[1:]
	}
	return words
}
