package secret

import (
	"slices"
	"strings"
)

// appendOracleLogins adds the password of each user/password@database, unless a name has given it away already.
func appendOracleLogins(found []pair, text string) []pair {
	if !strings.Contains(text, "@") || !strings.Contains(text, "/") {
		return found
	}
	named := found
	for start := 0; start < len(text); start++ {
		word := text[start:skip(text, start, func(c byte) bool { return !isSpace(c) })]
		for len(named) > 0 && named[0].value.end <= start {
			named = named[1:]
		}
		if s := oraclePassword(word); s.start < s.end && (len(named) == 0 || named[0].value.start >= start+s.end) {
			found = appendPair(found, text, "password", password, span{start + s.start, start + s.end})
		}
		start += len(word)
	}
	return found
}

// oraclePassword tells a login from owner/repository@branch, image@digest and folder/mail@address. Its span is empty for those.
func oraclePassword(word string) span {
	slash, sign := strings.IndexByte(word, '/'), strings.LastIndexByte(word, '@')
	if slash < 1 || sign < slash+2 {
		return span{}
	}
	user := skipBack(word, slash, func(c byte) bool { return isWord(c) || oneOf(c, "#${}") })
	if user == slash || isDigit(word[user]) || user > 0 && !oneOf(word[user-1], `="'[`) && !strings.HasSuffix(word[:user], "${env:") {
		return span{}
	}
	s := span{slash + 1, sign}
	if isQuote(word[s.start]) && s.end-s.start > 2 && word[s.end-1] == word[s.start] {
		s = span{s.start + 1, s.end - 1}
	}
	literal, database := word[s.start:s.end], strings.ToLower(word[sign+1:])
	if strings.Contains(literal, "/") && (wordy(literal) || strings.Contains(literal, "://")) || examplePassword(literal) {
		return span{}
	}
	// Without a sign of Oracle, it takes a password that no repository or mailbox would be called.
	isName := wordy(literal) && all(literal, isDotted)
	isLikely := !isName || mixesLettersAndDigits(literal) && (strings.HasSuffix(database, "db") || strings.Contains(database, ".") && strings.Contains(database, "/"))
	if isOracleAddress(database) || isLikely && mayBeDatabase(database) && !strings.Contains(literal, "/") {
		return s
	}
	return span{}
}

func isOracleAddress(address string) bool {
	if anyOf(address, strings.HasPrefix, "//", "(description", "tcp://", "tcps://") {
		return true
	}
	end := skip(address, 0, isDotted)
	host, port := address[:end], skip(address, min(end+1, len(address)), isDigit)
	if isHostName(host) && at(address, end) == ':' && port > end+2 && port <= end+6 && !isDotted(at(address, port)) {
		return true
	}
	service := address[:skip(address, 0, func(c byte) bool { return isDotted(c) || c == '/' })]
	service = service[strings.LastIndexByte(service, '/')+1:]
	return host == "localhost" || strings.Count(host, ".") == 3 && count(host, isLetter) == 0 && service != host || among(service, "xe", "free") ||
		anyOf(service, strings.Contains, "orcl", "pdb") || anyOf(service, strings.HasSuffix, "_high", "_medium", "_low", "_tp", "_tpurgent")
}

// mayBeDatabase is false of versions, digests and the usual names of branches.
func mayBeDatabase(address string) bool {
	host := address[:skip(address, 0, isDotted)]
	if !isHostName(host) || host[0] == 'v' && isDigit(at(host, 1)) || len(host) >= 7 && all(host, isHex) {
		return false
	}
	return !slices.ContainsFunc(wordsOf(host), func(word string) bool {
		return among(word, "main", "master", "latest", "next", "head", "stable", "develop", "beta", "alpha", "release", "feature", "feat", "fix", "refs")
	}) && host != "dev"
}
