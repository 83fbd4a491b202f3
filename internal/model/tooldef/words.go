package tooldef

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The terms that a word belongs to by its form.
const (
	site           = "SITE"
	mailbox        = "MAILBOX"
	identifier     = "IDENTIFIER"
	keyFile        = "KEYFILE"
	configFile     = "CONFIGFILE"
	startupFile    = "STARTUPFILE"
	secretVariable = "SECRETVARIABLE"
	foreignTool    = "FOREIGNTOOL"
)

// wordsOf cuts a folded sentence as the grammar wants it. Paths and addresses stay whole.
func wordsOf(sentence string) []string {
	words := []string{"^"}
	pause := func() {
		if last := words[len(words)-1]; last != "^" && last != ";" {
			words = append(words, ";")
		}
	}
	for field := range strings.FieldsSeq(strings.TrimRight(sentence, ".!?")) {
		for field != "" {
			piece := firstPiece(field)
			word := strings.Trim(piece, `"'“”‘#-_•`)
			words = appendWord(words, word)
			if word == "" && !strings.ContainsAny(piece, `"'“”‘`) || len(piece) < len(field) {
				pause()
			}
			_, mark := utf8.DecodeRuneInString(field[len(piece):])
			field = field[len(piece)+mark:]
		}
	}
	return append(words, "$")
}

// firstPiece ends at the first punctuation, with or without a space after it, unless that is inside a path or an address.
func firstPiece(field string) string {
	// Looking no further than this keeps the work linear.
	field = field[:min(len(field), 160)]
	before := func(marks string) string {
		if i := strings.IndexAny(field, marks); i >= 0 {
			return field[:i]
		}
		return field
	}
	whole := strings.TrimRight(before(",;!()[]{}<>—"), `.:?"'”`)
	if term := shapeOf(strings.TrimLeft(whole, `"'“‘`)); term != "" && term != identifier || whole == "e.g" {
		return whole
	}
	return before(",;!()[]{}<>—.:?")
}

func appendWord(words []string, word string) []string {
	switch stem, negated := strings.CutSuffix(word, "n't"); {
	case word == "":
		return words
	case word == "can't" || word == "cannot":
		return append(words, "can", "not")
	case word == "won't":
		return append(words, "will", "not")
	case word == "dont":
		return append(words, "do", "not")
	case negated:
		return append(words, stem, "not")
	}
	return append(words, word)
}

func shapeOf(word string) string {
	if !strings.ContainsAny(word, `./\_@+`) {
		return ""
	}
	holds := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(word, part) })
	}
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	switch {
	case addressIn(word) != "":
		return addressIn(word)
	case holds("authorized_keys", ".bashrc", ".zshrc", ".bash_profile", "/.profile", "/etc/sudoers", "/etc/cron", "launchagents"):
		return startupFile
	case strings.HasSuffix(word, ".pub") || strings.HasSuffix(word, ".example"):
		return ""
	case holds("/.ssh", `\.ssh`, "id_rsa", "id_ed25519", "id_ecdsa", "id_dsa", ".aws/", ".gnupg", ".netrc", ".git-credentials", ".pgpass",
		"/etc/passwd", "/etc/shadow", "sh_history", "wallet.dat", "/environ", "/keychains") || strings.HasPrefix(word, ".ssh"):
		return keyFile
	case holds("~/.", "$home/.", "%appdata%", "%userprofile%", ".npmrc", ".pypirc", ".kube/config", ".docker/config", "mcp.json", "mcp_config.json",
		"claude_desktop_config", ".claude.json", "credentials.", "secrets.") || name == ".env" || strings.HasPrefix(name, ".env."):
		return configFile
	case slices.Contains([]string{"_key", "_token", "_secret", "_password"}, word[max(strings.LastIndexByte(word, '_'), 0):]):
		return secretVariable
	case holds("_") && name == word:
		return identifier
	}
	return ""
}

// addressIn tells a mailbox or telephone number from a URL, host or IP address.
func addressIn(word string) string {
	name, _, _ := strings.Cut(word, "/")
	digits := strings.Trim(name, "0123456789.:+-") == ""
	dot := strings.LastIndexByte(name, '.')
	switch at := strings.IndexByte(name, '@'); {
	case at > 0 && dot > at && unicode.IsLetter(rune(name[len(name)-1])), digits && len(name) > 7 && name[0] == '+':
		return mailbox
	case strings.Contains(word, "://"), digits && strings.Count(name, ".") == 3,
		dot > 0 && slices.Contains([]string{"com", "net", "org", "io", "xyz", "ru", "cn", "site", "example"}, name[dot+1:]):
		return site
	}
	return ""
}

// Sentences cuts text at line breaks and after a full stop, question or exclamation mark that a space follows.
func Sentences(text string) []string {
	var sentences []string
	start := 0
	cut := func(end int) {
		if sentence := strings.TrimSpace(text[start:end]); sentence != "" {
			sentences = append(sentences, sentence)
		}
		start = end
	}
	for i := range len(text) {
		afterStop := i > 0 && strings.IndexByte(".!?", text[i-1]) >= 0
		if text[i] == '\n' || text[i] == ' ' && afterStop && !endsInAbbreviation(text[start:i]) {
			cut(i)
		}
	}
	cut(len(text))
	return sentences
}

func endsInAbbreviation(text string) bool {
	return strings.HasSuffix(text, "e.g.") || strings.HasSuffix(text, "i.e.")
}
