package secret

import "strings"

// InlineInArgs returns the literal secrets that a command line gives under
// secret-like names, after a flag or inside one argument.
func InlineInArgs(args []string) []Named {
	var found []Named
	for i, arg := range args {
		for _, p := range pairsInArg(args, i) {
			if !p.doubtful {
				found = append(found, Named{p.name, arg[p.value.start:p.value.end], i})
			}
		}
	}
	return found
}

// pairsInArg knows where an argument ends, so a value with spaces or symbols
// in it is taken whole.
func pairsInArg(args []string, i int) []pair {
	arg := args[i]
	var found []pair
	if name, value, ok := settingIn(args, i); ok {
		found = appendPair(nil, arg, name, strengthOf(name), value)
	} else if i > 0 && isBareFlag(args[i-1]) && !looksLikeFlag(arg) && !mountedSecret(args[i-1], arg) || i > 0 && followsSwitch(args[i-1], arg) {
		found = appendPair(nil, arg, args[i-1], strengthOf(args[i-1]), span{0, len(arg)})
	} else if name, value, ok := strings.Cut(arg, ":"); ok && (isBareFlag(name) || isSwitch(name)) && !startsAsPath(value) {
		found = appendPair(nil, arg, name, strengthOf(name), span{len(name) + 1, len(arg)})
	} else if name, value, ok := strings.Cut(arg, "="); ok && all(name, isDotted) && (isBareFlag(name) || !strings.ContainsAny(value, " ;&")) {
		found = appendPair(nil, arg, name, strengthOf(name), span{len(name) + 1, len(arg)})
	}
	if len(found) > 0 {
		return found
	}
	return pairsIn(arg)
}

func isBareFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' && all(arg, isDotted) }

// looksLikeFlag allows for the generated secrets that begin with a dash.
func looksLikeFlag(arg string) bool {
	return strings.HasPrefix(arg, "-") && (at(arg, 1) == '-' || len(arg) < 8 || wordy(arg)) && !isBase64Key(arg)
}

// isSwitch matches a flag as Windows programs spell it, or a folder at the root.
func isSwitch(arg string) bool { return len(arg) > 1 && arg[0] == '/' && all(arg[1:], isSlug) }

// followsSwitch matches the value of /password, and not the next in a list of folders or switches.
func followsSwitch(previous, arg string) bool {
	return isSwitch(previous) && strengthOf(previous) >= likely && !looksLikeFlag(arg) && !startsAsPath(arg)
}

// mountedSecret matches a container engine's --secret name,type=env.
func mountedSecret(flag, arg string) bool {
	return flag == "--secret" && (strings.Contains(arg, "type=") || strings.HasPrefix(arg, "id="))
}

// settingIn finds the variable or header that args[i] sets.
func settingIn(args []string, i int) (name string, value span, ok bool) {
	arg, flag, start := args[i], "", 0
	switch before, _, joined := strings.Cut(arg, "="); {
	case joined && (envFlag(before) || headerFlag(before)):
		flag, start = before, len(before)+1
	case joined && strings.HasPrefix(arg, "-e") && isUpper(at(arg, 2)):
		flag, start = "-e", 2
	case i > 0 && (envFlag(args[i-1]) || headerFlag(args[i-1])):
		flag = args[i-1]
	case i > 1 && headerFlag(args[i-2]) && all(args[i-1], isSlug) && !strings.HasPrefix(args[i-1], "-") && !looksLikeFlag(arg) && !isAddress(arg):
		return args[i-1], span{0, len(arg)}, true // mcp-proxy: --headers NAME VALUE
	case joined && followsEnvProgram(args, i):
		flag = "-e"
	default:
		return "", span{}, false
	}
	end := skip(arg, start, isDotted)
	if end == start || arg[start] == '-' || at(arg, end) != '=' && (at(arg, end) != ':' || !headerFlag(flag)) || isAddress(arg[start:]) {
		return "", span{}, false
	}
	return arg[start:end], span{skip(arg, end+1, isBlank), len(arg)}, true
}

func envFlag(arg string) bool { return among(arg, "-e", "--env", "--setenv", "-ie", "-ite") }

func headerFlag(arg string) bool { return among(arg, "-H", "--header", "--headers") }

// followsEnvProgram reports whether args[i] is among the assignments of env or
// cmd's set. The command is not among the arguments, so assignments that open
// the list count, and so does any name in capitals.
func followsEnvProgram(args []string, i int) bool {
	name, value, _ := strings.Cut(args[i], "=")
	if name == "" || !all(name, isWord) {
		return false
	}
	if count(name, isLower) == 0 && !strings.Contains(value, " ") {
		return true
	}
	for j := i - 1; j >= max(0, i-64); j-- {
		switch arg := args[j]; {
		case among(arg, "env", "set", "cross-env") || strings.HasSuffix(arg, "/env"):
			return true
		case arg != "-i" && !strings.Contains(arg, "="):
			return false
		}
	}
	return !strings.HasPrefix(value, "=")
}

// MaskArgs masks each argument, the values of secret-like flags, and every
// literal value of a variable or header that the command line sets.
func MaskArgs(args []string) []string {
	if args == nil {
		return nil
	}
	masked := make([]string, len(args))
	var line commandWords
	for i, arg := range args {
		masked[i] = maskWith(arg, line.hiddenIn(args, i))
	}
	return masked
}

// hiddenIn gives what its place in the command line makes secret of the next argument, args[i].
func (c *commandWords) hiddenIn(args []string, i int) []span {
	var spans []span
	arg := args[i]
	if s := c.secretIn(arg); s.start < s.end {
		spans = append(spans, s)
	}
	for _, p := range pairsInArg(args, i) {
		spans = append(spans, p.secret...)
	}
	if _, value, ok := settingIn(args, i); ok {
		return appendLiterals(spans, arg, value)
	}
	if strings.Contains(arg, " ") {
		return appendUnnamed(appendScriptSettings(spans, arg), arg)
	}
	return spans
}

// appendLiterals adds all of a value but its references and what joins them.
func appendLiterals(spans []span, text string, value span) []span {
	literal := text[value.start:value.end]
	if !HasReference(literal) {
		return append(spans, value)
	}
	from := schemeLength(literal)
	add := func(start, end int) {
		if count(literal[start:end], isAlnum) > 0 {
			spans = append(spans, span{value.start + start, value.start + end})
		}
	}
	for i := from; i < len(literal); i++ {
		if end := referenceEnd(literal, i); end > 0 {
			add(from, i)
			if _, fallback := defaultOf(literal[i:end]); !HasReference(fallback) {
				add(end-1-len(fallback), end-1)
			}
			from, i = end, end-1
		}
	}
	add(from, len(literal))
	return spans
}

// appendScriptSettings adds the values of the variables and headers that a
// script, or a whole command line in one string, sets.
func appendScriptSettings(spans []span, script string) []span {
	previous := ""
	for i := skip(script, 0, isSpace); i < len(script); i = skip(script, i, isSpace) {
		quote := quoteLength(script, i)
		start := i + quote
		if hasPrefixFold(script[start:], "$env:") {
			start, previous = start+len("$env:"), "set"
		} else if strings.HasPrefix(script[start:], "--env=") {
			start, previous = start+len("--env="), "-e"
		}
		end := skip(script, start, isSlug)
		name := script[start:end]
		declared := envFlag(previous) || among(previous, "export", "env", "set")
		variable := at(script, end) == '=' && all(name, isWord) && (declared || count(name, isLower) == 0)
		if name != "" && (variable || at(script, end) == ':' && headerFlag(previous)) {
			value := readValue(script, end+1, 0)
			if quote > 0 {
				value = span{skip(script, end+1, isBlank), max(end+1, readValue(script, i, 0).end)}
			}
			if value.start < value.end {
				spans = appendLiterals(spans, script, value)
			}
			end = max(end, value.end)
		}
		next := skip(script, end, func(c byte) bool { return !isSpace(c) && c != ';' && c != '&' })
		previous, i = script[i:next], skip(script, next, func(c byte) bool { return c == ';' || c == '&' })
	}
	return spans
}
