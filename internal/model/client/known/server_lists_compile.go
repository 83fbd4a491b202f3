package known

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/client"
)

// itemReader is how clients read one file's allowedMcpServers and deniedMcpServers.
type itemReader struct {
	// The first of the clients is the one that fills in the items' variables.
	clients  []*client.Client
	fitsHost hostMatcher
	// refuses, if set, says why a command line must not be an item.
	refuses func(words []string) string
	// exempt is the scope of the entries that the allow list does not bind.
	exempt client.Scope
	// largest is the size of the largest file that they read.
	largest int
}

type listItem struct {
	Name    string   `json:"serverName,omitempty"`
	Command []string `json:"serverCommand,omitempty"`
	URL     string   `json:"serverUrl,omitempty"`
}

func (i listItem) key() string {
	return i.URL + "\x00" + i.Name + "\x00" + strings.Join(i.Command, "\x00")
}

// itemList is one of the two lists.
type itemList struct {
	items []listItem
	keys  map[string]bool
	urls  []string
	size  int
}

func (list *itemList) add(item listItem) {
	if list.keys[item.key()] {
		return
	}
	list.keys[item.key()], list.items, list.size = true, append(list.items, item), list.size+item.size()
	if item.URL != "" {
		list.urls = append(list.urls, item.URL)
	}
}

func (list *itemList) has(words []string) bool { return list.keys[listItem{Command: words}.key()] }

// text has an item a line, in a fixed order.
func (list *itemList) text() string {
	if len(list.items) == 0 {
		return "[]"
	}
	var lines []string
	for _, item := range list.items {
		lines = append(lines, itemIndent+compact(item))
	}
	slices.Sort(lines)
	return "[" + strings.Join(lines, ",") + "\n  ]"
}

const itemIndent = "\n    "

func (i listItem) size() int { return len(itemIndent) + len(compact(i)) + len(",") }

// itemLists never allows by name: a name would admit any command, or be void beside the other kinds of item.
type itemLists struct {
	itemReader
	closed          bool
	allowed, denied *itemList
}

func compileItems(r *client.Roster, reader itemReader) *itemLists {
	l := &itemLists{itemReader: reader, closed: r.Closed, allowed: &itemList{keys: map[string]bool{}}, denied: &itemList{keys: map[string]bool{}}}
	for _, h := range r.Deny {
		l.denyHost(h)
	}
	if r.Closed {
		for _, h := range r.Allow {
			// No pattern holds a name with a * to a usual port in every client. The hosts in use are listed instead.
			if !strings.Contains(h.Name, "*") || h.Port != "80" && h.Port != "443" {
				l.allowHost(h)
			}
		}
		l.allowAll(r.For(reader.clients...))
	}
	// Other clients' entries get the room that is left.
	for _, own := range []bool{true, false} {
		for _, k := range r.Candidates {
			if !k.Permitted && slices.ContainsFunc(reader.clients, k.In) == own && (own || !r.Closed) && l.stops(k) == "" {
				l.deny(k, own)
			}
		}
	}
	return l
}

// fits leaves a quarter of the file for what must be denied, and for the administrator's other settings.
func (l *itemLists) fits(item listItem) bool {
	return l.allowed.size+l.denied.size+item.size() <= l.largest/4*3
}

// hostPatterns spells a host in each way that some client needs. One pattern alone misses a port, or a URL without one.
func hostPatterns(h client.Host) []string {
	at := h.Name + ":" + h.Port
	switch h.Port {
	case "":
		return []string{"*://" + h.Name + "/*", "*://" + at + "*/*"}
	case "80":
		return []string{"http://" + h.Name + "/*", "http://" + at + "/*", "ws://" + h.Name + "/*", "*://" + at + "/*"}
	case "443":
		return []string{"https://" + h.Name + "/*", "https://" + at + "/*", "wss://" + h.Name + "/*", "*://" + at + "/*"}
	}
	return []string{"*://" + at + "/*"}
}

func (l *itemLists) allowHost(h client.Host) {
	for _, pattern := range hostPatterns(h) {
		l.allowed.add(listItem{URL: pattern})
	}
}

func (l *itemLists) denyHost(h client.Host) {
	patterns := hostPatterns(h)
	// Not every client drops the dot that may end a name.
	if !strings.ContainsAny(h.Name[len(h.Name)-1:], "*]0123456789") {
		patterns = append(patterns, hostPatterns(client.Host{Name: h.Name + ".", Port: h.Port})...)
	}
	for _, pattern := range patterns {
		l.denied.add(listItem{URL: pattern})
	}
}

// allowAll fills the list, with the clients' own entries first and of those the commonest. Users whose command lines
// differ only by their homes share one item, as a file has no room for one each.
func (l *itemLists) allowAll(candidates []*client.Candidate) {
	type share struct {
		*client.Candidate
		words   []string
		entries int
	}
	var shares []*share
	byWords := map[string]*share{}
	for _, k := range candidates {
		words, obstacle := l.spell(k)
		common := l.inAnyHome(k)
		key := listItem{Command: common}.key()
		switch earlier := byWords[key]; {
		case obstacle != "":
		case common == nil || earlier == nil:
			byWords[key] = &share{Candidate: k, words: words}
			shares = append(shares, byWords[key])
		case earlier.Home != k.Home:
			earlier.words = common
		}
		if obstacle == "" && slices.ContainsFunc(l.clients, k.In) {
			byWords[key].entries += k.Entries + 1
		}
	}
	slices.SortStableFunc(shares, func(a, b *share) int { return cmp.Compare(b.entries, a.entries) })
	for _, k := range shares {
		item := listItem{Command: k.words, URL: k.URL}
		switch {
		case !l.fits(item) || k.Words == nil && l.matchAny(l.allowed.urls, k.URL):
		case k.Host.Name != "":
			l.allowHost(k.Host)
		case k.Words != nil || isLiteralURL(k.URL):
			l.allowed.add(item)
		}
	}
}

// inAnyHome is spell with ${HOME} for the home folder, in the words that decide nothing. It gives nil for a candidate
// of a client that fills in no item.
func (l *itemLists) inAnyHome(k *client.Candidate) []string {
	words, obstacle := l.spell(k)
	if obstacle != "" || !k.Permitted || !strings.HasPrefix(k.Home, "/") || slices.ContainsFunc(l.clients[1:], k.In) {
		return nil
	}
	for i, word := range words {
		if rest, inHome := strings.CutPrefix(word, k.Home+"/"); inHome && k.IsFree(i) {
			words[i] = "${HOME}/" + rest
		}
	}
	return words
}

func hasVariableHost(k *client.Candidate) bool {
	scheme, rest, _ := strings.Cut(k.URL, "://")
	authority, _, _ := strings.Cut(rest, "/")
	return strings.Contains(scheme+authority[strings.LastIndexByte(authority, '@')+1:], "$")
}

// isLiteralURL reports whether a URL, taken as a pattern, matches no other host.
func isLiteralURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && u.Host != "" && u.User == nil && !strings.ContainsAny(address, "*$")
}

// deny goes by the name only where nothing else will do, as that would also stop the entry once it is mended.
func (l *itemLists) deny(k *client.Candidate, isOwn bool) {
	words, _ := l.spell(k)
	switch {
	case words != nil && l.allowed.has(words):
		// A permitted entry has the same words.
	case hasVariableHost(k):
		// The client holds what it becomes to the hosts.
	case words != nil && l.fits(listItem{Command: words}):
		l.denied.add(listItem{Command: words})
	case isOwn && k.Name != "" && !client.IsMasked(k.Name):
		l.denied.add(listItem{Name: k.Name})
	}
}

// spell gives a candidate's words as an item, or nil, and says why they must not be allowed. The client fills in an
// item's variables from the user's own environment, so such a word admits whatever the user likes.
func (l *itemLists) spell(k *client.Candidate) (words []string, obstacle string) {
	if slices.ContainsFunc(k.Words, client.IsMasked) {
		return nil, "its command line holds a secret, which no list may; move that to env, or run mcpvet secret move"
	}
	if l.refuses != nil && l.refuses(k.Words) != "" {
		return nil, l.refuses(k.Words)
	}
	reader := client.Entry{Source: &client.Source{Place: &client.Place{}, Client: l.clients[0]}}
	for i, word := range k.Words {
		for _, ref := range slices.Backward(reader.References(word)) {
			switch {
			case !reader.Expands(ref, client.Argument, host.Linux):
			case (ref.Name == "HOME" || ref.Name == "USERPROFILE") && k.Home != "":
				word = word[:ref.Start] + k.Home + word[ref.End:]
			case k.Scope == client.Plugin:
				obstacle = "only its plugin knows the value of " + ref.Name
			case k.Permitted && !k.IsFree(i):
				obstacle = "the variable " + ref.Name + " decides what it runs, and any user can set that; write the value out"
			}
		}
		words = append(words, word)
	}
	return words, obstacle
}

func (l *itemLists) matchAny(patterns []string, address string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matchesURL(l.fitsHost, pattern, address) })
}

func (l *itemLists) stops(k *client.Candidate) string {
	words, obstacle := l.spell(k)
	switch {
	case k.Name != "" && l.denied.keys[listItem{Name: k.Name}.key()]:
		return "its name is denied, for an entry of that name which the policy refuses"
	case l.denied.has(words):
		return "its command line is denied"
	case k.Words == nil && l.matchAny(l.denied.urls, k.URL):
		return "its host is denied"
	case !l.closed, k.Scope == l.exempt && l.exempt != "", k.Words == nil && l.matchAny(l.allowed.urls, k.URL):
		return ""
	case l.allowed.has(words), l.allowed.has(l.inAnyHome(k)):
		return ""
	case obstacle != "":
		return obstacle
	case k.Words == nil && k.Host.Name == "" && !isLiteralURL(k.URL):
		return "no pattern can admit its URL alone; write the URL out, without a secret"
	}
	return fmt.Sprintf("the list is full, as the client reads %d KiB at most; align the copies, and install programs at one path for all", l.largest>>10)
}

// file has an allow list even where that is empty, since it then blocks all. more are further members of the object.
func (l *itemLists) file(folders client.SystemFolders, name, allowKey, denyKey string, more ...string) client.ListFile {
	if l.closed {
		more = append(more, fmt.Sprintf("%q: %s", allowKey, l.allowed.text()))
	}
	more = append(more, fmt.Sprintf("%q: %s", denyKey, l.denied.text()))
	return client.ListFile{Folders: folders, Name: name, Content: []byte("{\n  " + strings.Join(more, ",\n  ") + "\n}\n"), Largest: l.largest}
}

func itemLimits(r *client.Roster) []string {
	if r.Closed {
		return []string{exactLines, blindToEnv}
	}
	return []string{"It denies only the command lines seen here, so another version or argument runs, as does another name for a denied host. An [allow] table closes that."}
}
