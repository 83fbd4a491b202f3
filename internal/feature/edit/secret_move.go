package edit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/scan"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

// MoveSecrets takes the literal secrets of the named servers, or of all, into a store. An empty store is the one in use.
// With mayAsk, a hosted server is asked whether it needs a login beside its key.
func (e *Editor) MoveSecrets(ctx context.Context, names []string, store string, mayAsk bool) error {
	inv := e.inventory()
	e.noteUnreadable(inv)
	e.Unfinished = slices.ContainsFunc(inv.Files, func(file *inventory.File) bool { return file.Err != nil && file.Owned() && !file.Script })
	isChosen := func(s *inventory.Server) bool { return len(names) == 0 || s != nil && slices.Contains(names, s.Name) }
	if err := checkNamed(inv, names); err != nil {
		return err
	}
	m := e.newMover(store)
	m.thorough, m.mayAsk = len(names) > 0, mayAsk
	if len(names) == 0 {
		if err := m.redactComments(inv); err != nil {
			return err
		}
	}
	err := m.move(ctx, slices.DeleteFunc(slices.Clone(inv.Servers), func(s *inventory.Server) bool { return !isChosen(s) }))
	if err == nil && m.redacted && len(m.moved) == 0 {
		err = m.sealRedacted(ctx, store != "")
	}
	if err != nil {
		return err
	}
	_, findings := e.scan()
	for _, f := range findings {
		if isLeak(f) && isChosen(f.Server) && m.whyLeft(f) != declined {
			e.leaveOut(cmp.Or(f.Name, e.machine.Display(f.File)), f.Client, f.Message+", which stays: "+cmp.Or(m.whyLeft(f), f.ByHand())+strings.TrimPrefix(f.Remedy, f.ByHand()))
		}
	}
	if e.plan.Empty() && len(e.Refused)+len(e.plan.Declined)+len(e.Notes) == 0 {
		e.note("there is no secret to move")
	}
	return nil
}

func isLeak(f rule.Finding) bool { return f.Rule.Is(rule.Secret) && f.Severity > rule.Low }

// A mover takes literal secrets out of entries.
type mover struct {
	*Editor
	storeName string
	// thorough also takes what merely looks like a key, which the scan masks and does not report.
	thorough bool
	// mayAsk lets it contact a hosted server.
	mayAsk bool
	// redacted is set once a secret has left a comment.
	redacted bool
	// keeper is nil until a value needs a key.
	keeper *keeper
	// keys holds the key of each literal value, and variables its name in a shared file.
	keys, variables map[string]string
	// newer, if set, finds the key of a value that has replaced a literal. replaced holds those literals.
	newer    func(*inventory.Server, rule.Literal) (key string, err error)
	replaced map[string]bool
	// moved lists the values that have left an entry, and reasons says why others have not.
	moved   []string
	reasons map[place]string
}

func (e *Editor) newMover(store string) *mover {
	return &mover{
		Editor: e, storeName: cmp.Or(store, grants.StoreInUse(e.machine), secret.InKeychain),
		keys: map[string]string{}, variables: map[string]string{}, replaced: map[string]bool{}, reasons: map[place]string{},
	}
}

func (m *mover) whyLeft(f rule.Finding) string {
	if f.Server == nil {
		return m.reasons[place{file: f.File, name: f.Subject}]
	}
	return m.reasons[placeOf(f.Server)]
}

// redactComments takes the secrets out of comments. No server needs those, so none is stored.
func (m *mover) redactComments(inv *inventory.Inventory) error {
	findings := scan.Findings(inv, scan.Options{Judge: m.judge}).Findings
	findings = slices.DeleteFunc(findings, func(f rule.Finding) bool { return !isLeak(f) || f.Server != nil || !f.Fixable() })
	for _, same := range lists.GroupBy(findings, func(f rule.Finding) place { return place{file: f.File, name: f.Subject} }) {
		f := same[0]
		at, file := place{file: f.File, name: f.Subject}, inv.Files[slices.IndexFunc(inv.Files, func(file *inventory.File) bool { return file.File == f.File })]
		if m.declines(m.wordsFor(f)) {
			m.reasons[at] = declined
			continue
		}
		if err := m.confirm(file); err != nil {
			return err
		}
		r := ruleRemedy(m.Editor, f, file)
		m.applyAll([]*patch{r.patch})
		if r.err != nil {
			m.reasons[at] = oneLine(r.err)
		}
		m.redacted = m.redacted || r.err == nil
	}
	return nil
}

// sealRedacted keeps the backups from holding in the clear what has left the comments. As nothing is stored, only a
// store that is named must work.
func (m *mover) sealRedacted(ctx context.Context, isNamed bool) error {
	if m.machine.Seals() {
		return nil
	}
	if isNamed || grants.HasStoreToTry(m.machine) {
		_, err := openKeeper(ctx, m.machine, m.storeName)
		if err == nil {
			m.sealState(m.storeName)
		}
		if err == nil || isNamed || ctx.Err() != nil {
			return err
		}
	}
	m.note("no keychain is at hand, so the backup holds those secrets in the clear; --store file seals it")
	return nil
}

func (m *mover) move(ctx context.Context, servers []*inventory.Server) error {
	servers = slices.DeleteFunc(servers, func(s *inventory.Server) bool {
		m.reasons[placeOf(s)] = m.whyNot(ctx, s)
		return m.reasons[placeOf(s)] != ""
	})
	if err := m.assignKeys(ctx, servers); err != nil {
		return err
	}
	servers = slices.DeleteFunc(servers, func(s *inventory.Server) bool { return len(m.literalsOf(s))+len(m.unresolved(s)) == 0 })
	if err := m.confirmAll(servers); err != nil {
		return err
	}
	for _, s := range servers {
		refusal, err := m.attempt(func() error { return m.moveEntry(s) })
		if err != nil {
			return err
		}
		if refusal != nil {
			m.reasons[placeOf(s)] = refusal.reason
			if len(rule.Literals(s)) == 0 {
				// No finding will tell of it.
				m.leaveOut(s.Label(), s.Client.ID, refusal.reason)
			}
		}
	}
	if m.keeper == nil {
		return nil
	}
	return m.keepSecrets(m.keeper, m.moved)
}

// whyNot says why no secret of an entry can move, or gives "".
func (m *mover) whyNot(ctx context.Context, s *inventory.Server) string {
	if reason := foreign(s); reason != "" || s.Checkout {
		return reason
	}
	if reason, _ := m.judge.AgainstStart(s); reason != "" {
		return "the server is " + reason
	}
	if s.Transport != client.Stdio && len(rule.Literals(s)) > 0 && s.WhyNoRun() == "" {
		return m.whyNotBridged(ctx, s)
	}
	return s.WhyNoRun()
}

// whyNotBridged keeps a hosted entry from losing a login of its client's. A fix contacts no server to find that out.
func (m *mover) whyNotBridged(ctx context.Context, s *inventory.Server) string {
	if !m.mayLogIn(s) {
		return m.whyLoginFirst(s)
	}
	reason, known := m.whyServerWantsLogin(ctx, s, m.mayAsk && s.Enabled())
	switch {
	case known:
	case m.newer != nil:
		return launch.Join([]string{"mcpvet", "secret", "move", s.Label()}) + " moves it, once it has asked the server whether it needs a login too"
	default:
		m.notef("%s has not said whether its key is enough; if %s logs in to it too, it stops working until you run %s", s.Label(), s.Client.Name, loginCommand(s))
	}
	return reason
}

// assignKeys names every value before any step is left out, so that the words of the others stay. The user's own
// variables come first, as they have the best names.
func (m *mover) assignKeys(ctx context.Context, servers []*inventory.Server) error {
	type use struct {
		rule.Literal
		server *inventory.Server
		rank   int
	}
	var uses []use
	for _, s := range servers {
		for _, l := range m.literalsOf(s) {
			switch {
			case s.Checkout:
				uses = append(uses, use{l, s, 2})
			case l.In.Role != client.Env:
				uses = append(uses, use{l, s, 1})
			default:
				uses = append(uses, use{l, s, 0})
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return a.rank - b.rank })
	for _, u := range uses {
		if err := m.assignKey(ctx, u.server, u.Literal); err != nil {
			return err
		}
	}
	return nil
}

func (m *mover) assignKey(ctx context.Context, s *inventory.Server, l rule.Literal) (err error) {
	if m.keeper == nil {
		m.keeper, err = openKeeper(ctx, m.machine, m.storeName)
	}
	value, names := l.Text(), l.Names(s)
	if err == nil && m.keys[value] == "" && m.newer != nil {
		m.keys[value], err = m.newer(s, l)
		m.replaced[value] = m.keys[value] != ""
	}
	if s.Checkout {
		m.assignVariable(s, l)
		// A stranger's value must not take a name under which the user would trust it.
		names = [2]string{"PROJECT_" + names[0], "PROJECT_" + names[1]}
	}
	if err == nil && m.keys[value] == "" {
		m.keys[value], err = m.keeper.keyFor(ctx, value, names)
	}
	return err
}

// literalsOf lists the secrets of an entry that can move, and notes why the others cannot.
func (m *mover) literalsOf(s *inventory.Server) []rule.Literal {
	literals := rule.Literals(s)
	if !s.Checkout {
		literals = append(literals, m.unmarked(s, literals)...)
	}
	return slices.DeleteFunc(literals, func(l rule.Literal) bool {
		reason := l.WhyStays(m.machine, s)
		m.reasons[placeOf(s)] = cmp.Or(m.reasons[placeOf(s)], reason)
		return reason != ""
	})
}

// unmarked finds a secret where nothing marks it as one, as in an argument without a flag or in the path of a URL.
func (m *mover) unmarked(s *inventory.Server, known []rule.Literal) (found []rule.Literal) {
	const shortest = 12
	var given secret.Given
	if m.thorough {
		given.AddWords(s.Launch.Args...)
		given.AddWords(s.URL)
	}
	for _, value := range s.Values {
		if !slices.Contains([]client.Role{client.Env, client.Argument, client.URL, client.Header}, value.Role) || slices.ContainsFunc(known, func(l rule.Literal) bool { return l.In == value }) {
			continue
		}
		_, assigned, _ := strings.Cut(value.Text, "=")
		for _, text := range append([]string{value.Text, assigned}, given.Secrets...) {
			at, isKey := strings.Index(value.Text, text), m.keys[text] != "" || slices.Contains(given.Secrets, text)
			if isKey && at >= 0 && len(text) >= shortest && strings.ContainsAny(text, "0123456789") {
				found = append(found, rule.Literal{In: value, Literal: secret.Literal{Start: at, End: at + len(text)}})
				break
			}
		}
	}
	return found
}

func (m *mover) moveEntry(s *inventory.Server) error {
	// Through a link, another client's entry may be the same text, and have moved already.
	if _, err := m.open(s.Source); err != nil {
		return err
	}
	rewrite := m.throughRun
	if s.Checkout {
		rewrite = m.toReferences
	}
	literals := slices.DeleteFunc(m.literalsOf(m.asPlanned(s)), func(l rule.Literal) bool { return m.keys[l.Text()] == "" })
	if len(literals) == 0 && s.Checkout {
		return nil
	}
	rewind, revision := m.mark(), m.plan.Revision()
	words, err := rewrite(s, literals)
	if err != nil || m.plan.Revision() == revision {
		return err
	}
	if m.declines(words) {
		rewind()
		m.reasons[placeOf(s)] = declined
		return nil
	}
	m.did(words, s.Client)
	for _, l := range literals {
		m.keeper.used[m.keys[l.Text()]] = true
		m.moved = append(m.moved, l.Text())
	}
	return nil
}

// respelled is a value with a reference in place of each of its literals, which are in order.
func respelled(literals []rule.Literal, refer func(value string) string) string {
	text, done := "", 0
	for _, l := range literals {
		text, done = text+l.In.Text[done:l.Start]+refer(l.Text()), l.End
	}
	return text + literals[0].In.Text[done:]
}

func byValue(literals []rule.Literal) [][]rule.Literal {
	return lists.GroupBy(literals, func(l rule.Literal) client.Value { return l.In })
}

// calledIn lists what the literals are called, each name once.
func calledIn(literals []rule.Literal, names map[string]string) []string {
	var found []string
	for _, l := range literals {
		found = append(found, names[l.Text()])
	}
	return lists.SortedSet(found)
}
