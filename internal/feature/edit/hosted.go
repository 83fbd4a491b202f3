package edit

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/document"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/disabled"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
	"github.com/mcpvet/mcpvet/internal/start/resolve"
)

// A crossing is an entry on its way to "mcpvet run --url": a hosted one, or one that starts mcp-remote.
type crossing struct {
	*inventory.Server
	flags launch.GuardFlags
	// leaving are the keys that go, and env the variables that come.
	leaving []string
	env     []document.Field
	// standIns holds what the record has in place of a value, which the variables or the URL then supply.
	standIns map[*document.Node]string
	record   disabled.Bridged
}

func (e *Editor) newCrossing(s *inventory.Server, flags launch.GuardFlags) *crossing {
	return &crossing{Server: s, flags: flags, standIns: map[*document.Node]string{}, record: disabled.BridgedOf(e.machine, s.Entry)}
}

// putBridge is putRun for a hosted entry.
func (e *Editor) putBridge(s *inventory.Server, program string, flags launch.GuardFlags) error {
	// A secret that has just left the address was there when the login was looked for.
	if reason := e.whyLoginFirst(s); reason != "" && len(secret.StoredIn(s.URL)) == 0 {
		return &Refusal{reason}
	}
	c, err := e.crossHosted(s, flags)
	if err != nil {
		return err
	}
	return e.cross(c, program)
}

// harmOfCrossing holds an entry to the same address and headers with "mcpvet run --url" and without.
func harmOfCrossing(s *inventory.Server, was, is resolve.Launch) string {
	if was.URL == "" || is.URL == "" {
		// What mcp-remote sends is its own affair.
		return ""
	}
	if was.URL != is.URL && len(was.Unknown) == 0 {
		return s.Client.Name + " fills in a URL and a variable in different ways, so another address would be reached"
	}
	for _, name := range slices.Sorted(maps.Keys(was.Headers)) {
		if was.Headers[name] != is.Headers[name] && len(was.Unknown) == 0 && strings.TrimSpace(was.Headers[name]) != "Bearer" {
			return s.Client.Name + " fills in a header and a variable in different ways, so " + name + " would change"
		}
	}
	return ""
}

// crossHosted works out the flags and the variables for a hosted entry.
func (e *Editor) crossHosted(s *inventory.Server, flags launch.GuardFlags) (*crossing, error) {
	c := e.newCrossing(s, flags)
	c.leaving = s.HostedKeys()
	if s.Transport == client.SSE {
		c.flags.Transport = string(client.SSE)
	}
	isOwn := func(ref client.Reference) bool {
		return s.Dialect().Variables.OwnOnly && s.Expands(ref, client.Header, e.machine.OS)
	}
	for _, value := range s.Values {
		var err error
		switch {
		case value.Role == client.URL:
			c.standIns[value.Node] = disabled.TheURL
			c.carryURL(value.Text, isOwn)
			c.rename(value.Node, cmp.Or(s.Dialect().CommandKey, "command"))
		case value.Role != client.Header:
		case value.Unread || value.From == "" && value.Node.Text != value.Text:
			err = refusef("%s does not send its header %s as it is written; mcpvet scan says how to mend that", s.Client.Name, value.Name)
		case value.From != "":
			err = c.forward(e, value)
		default:
			c.standIns[value.Node], err = c.carryHeader(value.Name, value.Text, isOwn)
			c.renameHeader(value.Node)
		}
		if err != nil {
			return nil, err
		}
	}
	return c, nil
}

// carry puts a text into a new variable, and gives the word that names it.
func (c *crossing) carry(name, text string) string {
	name = asVariable(name)
	free := name
	for n := 2; ownValue(c.Server, client.Env, free) != nil || document.NewMap(c.env...).Get(free) != nil; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	c.env = append(c.env, document.Field{Key: free, Value: document.NewString(text)})
	return secret.Passed(free)
}

// carryURL leaves in the argument all but the address's secrets and references. isOwn picks the references that name one of
// the entry's own variables.
func (c *crossing) carryURL(address string, isOwn func(client.Reference) bool) {
	var given secret.Given
	given.AddWords(address)
	for _, l := range secret.Literals([]string{address}, 0) {
		given.Secrets = append(given.Secrets, address[l.Start:l.End])
	}
	var pairs []string
	for _, ref := range c.References(address) {
		if written := address[ref.Start:ref.End]; isOwn(ref) {
			pairs = append(pairs, written, secret.Passed(ref.Name))
		} else if c.Dialect().Variables.In(client.URL) && !slices.Contains(pairs, written) {
			pairs = append(pairs, written, c.carry(client.URLVariable+"PART", written))
		}
	}
	slices.SortStableFunc(given.Secrets, func(a, b string) int { return len(b) - len(a) })
	for _, text := range given.Secrets {
		rest := strings.NewReplacer(pairs...).Replace(address)
		if text != "" && strings.Contains(rest, text) && !strings.Contains(text, "{mcpvet:") {
			pairs = append(pairs, text, c.carry(client.URLVariable+"KEY", text))
		}
	}
	c.flags.URL = strings.NewReplacer(pairs...).Replace(address)
}

// carryHeader keeps a header's value out of the arguments, and gives what the record holds for it.
func (c *crossing) carryHeader(name, text string, isOwn func(client.Reference) bool) (standIn string, err error) {
	if !slices.ContainsFunc(c.References(text), isOwn) {
		standIn = c.carry(client.HeaderVariable+name, text)
		c.flags.Headers = append(c.flags.Headers, name+": "+standIn)
		return standIn, nil
	}
	named := client.Replace(text, func(ref client.Reference, written string) string {
		if isOwn(ref) {
			return secret.Passed(ref.Name)
		}
		return written
	})
	rest := secret.FillPassed(named, func(string) string { return "" })
	if secret.HasReference(rest) || secret.Mask(rest) != rest {
		return "", refusef("its header %s mixes a variable with other text that must stay out of the arguments; give it one variable", name)
	}
	c.flags.Headers = append(c.flags.Headers, name+": "+named)
	return text, nil
}

// forward has the client pass on a variable from which it has made a header.
func (c *crossing) forward(e *Editor, header client.Value) error {
	c.flags.Headers = append(c.flags.Headers, header.Name+": "+header.Text+secret.Passed(header.From))
	switch list := c.Dialect().Forward.Env; {
	case list != "" && !slices.Contains(slices.Concat(c.Node.Get(list).Strings(), c.record.Forwarded), header.From):
		c.record.Forwarded = append(c.record.Forwarded, header.From)
	case list == "" && !c.Passes(header.From, e.machine.Getenv(header.From), e.machine.OS):
		return refusef("%s would not pass %s on to mcpvet run", c.Client.Name, header.From)
	}
	return nil
}

// rename has a key of the entry become another where it stands, so that its comments stay with it.
func (c *crossing) rename(node *document.Node, key string) {
	route := c.RouteTo(node)[len(c.Route):]
	if len(route) == 1 && c.Node.Get(key) == nil {
		c.record.Renamed = append(c.record.Renamed, disabled.Renaming{Route: route, Key: key})
	}
}

func (c *crossing) renameHeader(node *document.Node) {
	route := c.RouteTo(node)[len(c.Route):]
	if len(route) != 2 || c.Node.Get(c.EnvKey()) != nil || c.standIns[node] == node.Text {
		return
	}
	isDone := func(r disabled.Renaming) bool { return r.Key == c.EnvKey() }
	if !slices.ContainsFunc(c.record.Renamed, isDone) {
		c.rename(c.Node.Get(route[0]), c.EnvKey())
	}
	c.record.Renamed = append(c.record.Renamed, disabled.Renaming{Route: document.Route{c.EnvKey(), route[1]}, Key: c.env[len(c.env)-1].Key})
}

// hideSecrets moves the secrets that remain in the leaving keys, such as an OAuth client's, to variables.
func (c *crossing) hideSecrets() {
	literals := rule.Literals(c.Server)
	for _, value := range c.Values {
		_, isDone := c.standIns[value.Node]
		route := c.RouteTo(value.Node)
		if isDone || len(route) <= len(c.Route) || !slices.Contains(c.leaving, route[len(c.Route)]) || value.From != "" {
			continue
		}
		isSecret := slices.ContainsFunc(literals, func(l rule.Literal) bool { return l.In == value }) || c.Mask(value.Text) != value.Text
		if isSecret || len(secret.StoredIn(value.Text)) > 0 || strings.Contains(strings.ToLower(value.Name+value.Text), "secret") {
			c.standIns[value.Node] = c.carry(client.LoginVariable+"SECRET", value.Text)
		}
	}
}

// local is the entry with those words as its command line.
func (c *crossing) local(e *Editor, words []string) (*document.Node, error) {
	spelling, err := c.Source.Spell(e.machine, client.Portable{Transport: client.Stdio, Command: words[0], Args: words[1:], Kept: true})
	if err != nil {
		return nil, &Refusal{err.Error()}
	}
	fresh := spelling.Fields
	if len(c.env) > 0 {
		fresh = append(fresh, document.Field{Key: c.EnvKey(), Value: document.NewMap(slices.Concat(c.Node.Get(c.EnvKey()).Members(), c.env)...)})
	}
	if list := c.Dialect().Forward.Env; len(c.record.Forwarded) > 0 {
		names := slices.Concat(c.Node.Get(list).Elements(), document.NewStrings(c.record.Forwarded).Items)
		fresh = append(fresh, document.Field{Key: list, Value: document.NewList(names...)})
	}
	for _, field := range fresh {
		switch isMerged := field.Key == c.EnvKey() || field.Key == c.Dialect().Forward.Env; {
		case c.Node.Get(field.Key) == nil:
			c.record.Added = append(c.record.Added, field.Key)
		case !isMerged:
			c.leaving = append(c.leaving, field.Key)
		}
	}
	return withFields(c.Node, c.leaving, fresh), nil
}

// withFields is a map without some keys, and with fields in place of any of their keys.
func withFields(node *document.Node, gone []string, fields []document.Field) *document.Node {
	kept := slices.DeleteFunc(slices.Clone(node.Members()), func(f document.Field) bool {
		return slices.Contains(gone, f.Key) || document.NewMap(fields...).Get(f.Key) != nil
	})
	return document.NewMap(append(kept, fields...)...)
}

// cross rewrites the entry, and records what takes it back.
func (e *Editor) cross(c *crossing, program string) error {
	c.hideSecrets()
	local, err := c.local(e, c.flags.Words(program))
	if err != nil {
		return err
	}
	former := document.NewMap(slices.DeleteFunc(slices.Clone(c.Node.Fields), func(f document.Field) bool { return !slices.Contains(c.leaving, f.Key) })...)
	former = former.MapTexts(func(node *document.Node) string { return cmp.Or(c.standIns[node], node.Text) })
	c.record.Former, err = document.Apply([]byte("{}"), document.JSON, document.Set(nil, former))
	if err != nil {
		return &Refusal{err.Error()}
	}
	var edits, emptied []document.Edit
	for _, r := range c.record.Renamed {
		edits = append(edits, document.Rename(c.Route.To(r.Route...), r.Key))
	}
	for _, field := range former.Fields {
		isRenamed := func(r disabled.Renaming) bool { return slices.Equal(r.Route, document.Route{field.Key}) }
		if field.Value.Is(document.Map) && local.Get(field.Key) == nil && !slices.ContainsFunc(c.record.Renamed, isRenamed) {
			// A map that is first made a text leaves its comments behind.
			emptied = append(emptied, document.Set(c.Route.To(field.Key), document.NewString("")))
		}
	}
	syntax := document.SyntaxOf(c.Source.File)
	original, err := e.plan.Bytes(c.Source.File, syntax)
	if err != nil {
		return err
	}
	if err := e.rewrapHarmlessly(c.Server, slices.Concat(edits, emptied), []document.Edit{document.Set(c.Route, local)}); err != nil {
		return err
	}
	if c.Dialect().NeedsBridge(c.Transport) {
		// As it was, its client refused it.
		return nil
	}
	c.record.Headers, c.record.Transport = c.flags.Headers, c.flags.Transport
	c.record.Layout = e.layoutBack(c, original)
	return e.amendLedger(func(ledger *disabled.Ledger) {
		ledger.Bridged = append(slices.DeleteFunc(ledger.Bridged, c.record.IsOfSameEntry), c.record)
	})
}

// layoutBack is what the way back leaves to be done before the bytes are the original ones.
func (e *Editor) layoutBack(c *crossing, original []byte) document.Relayout {
	syntax := document.SyntaxOf(c.Source.File)
	crossed, _ := e.plan.Bytes(c.Source.File, syntax) // it has just been edited
	back, err := document.Apply(crossed, syntax, wayBack(e.reread(c.Server), c.record)...)
	if err != nil {
		return document.Relayout{}
	}
	return document.RelayoutOf(back, original, syntax, c.Route, func(p document.Piece) bool {
		text := cmp.Or(p.Node.Scalar(), string(p.Text))
		isCarried := slices.ContainsFunc(c.env, func(f document.Field) bool { return f.Value.Text != "" && strings.Contains(text, f.Value.Text) })
		return !isCarried && c.Mask(text) == text
	})
}
