package rule

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/client"
	"github.com/mcpvet/mcpvet/internal/model/inventory"
)

var heavyUnbounded = Rule{
	ID: "heavy-unbounded", Severity: Medium,
	Summary: "offers many tools, and nothing limits them enough",
	Fires:   "A server with 15 or more tools by the catalog's count, after its own filter and its client's.",
	Quiet: "A filter that leaves fewer, one whose effect cannot be told from the catalog, and servers whose tools were never counted. " +
		"`allowedTools`, `alwaysAllow` and `autoApprove` are no filter: they skip the question before a call, and every definition is still sent.",
	Why:    "Every tool's definition takes context, and more tools make the model's choice worse.",
	Advice: "Set the filter that the finding names, or keep the server to the projects that need it.",
	entry: ifCatalogued(func(_ *Facts, s *inventory.Server, e catalog.Entry) []Finding {
		if e.Tools == nil {
			return nil
		}
		left := wholeOffer(e).afterOwn(s.Merged(), e).afterClient(s.Filter)
		if left.count < catalog.HeavyTools {
			return nil
		}
		total := strconv.Itoa(*e.Tools) + " tools"
		if pkg := s.Launch.Package; e.Approximate() || pkg != nil && e.ApproximateFor(pkg.Version) {
			total = "about " + total
		}
		message := "it offers " + total + ", and no filter limits them"
		switch {
		case left.filtered && left.names == nil:
			message = fmt.Sprintf("it offers %s, and its filter leaves at least %d", total, left.count)
		case left.filtered:
			message = fmt.Sprintf("it offers %s, and its filter leaves %d", total, left.count)
		case e.Tokens != nil:
			message = fmt.Sprintf("it offers %s in %d tokens, and no filter limits them", total, *e.Tokens)
		}
		remedy := "it has no filter of its own: limit its tools in the client, or keep it to the projects that need it"
		if kind, name := e.Toolsets.Parse(); name != "" {
			remedy = fmt.Sprintf("limit them with the server's %s %s", kind, name)
		}
		return []Finding{{Message: message, Remedy: remedy, Command: onEntry(s, "set", "--tools", "LIST")}}
	}),
}

// An offer is the tools that reach the model. Without their names, count is the least that it can be.
type offer struct {
	count    int
	names    []string
	filtered bool
}

func wholeOffer(e catalog.Entry) offer {
	if e.ToolNames == "" {
		return offer{count: *e.Tools}
	}
	return offer{count: *e.Tools, names: strings.Fields(e.ToolNames)}
}

func atLeast(count int) offer { return offer{count: count, filtered: true} }

func (o offer) keeping(keeps func(tool string) bool) offer {
	names := slices.DeleteFunc(slices.Clone(o.names), func(tool string) bool { return !keeps(tool) })
	return offer{count: len(names), names: names, filtered: true}
}

// afterOwn applies the server's narrow mode and its own filter, whose items are tools or sets of them.
func (o offer) afterOwn(s *inventory.Server, e catalog.Entry) offer {
	narrow := inMode(s, e.Narrow)
	if narrow {
		o = atLeast(*cmp.Or(e.Narrow.Tools, new(0)))
	}
	value, isSet := setting(s, e.Toolsets)
	if !isSet {
		value, isSet = setsInPath(s, e)
	}
	items := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	_, name := e.Toolsets.Parse()
	denies := strings.Contains(strings.ToLower(name), "disable")
	listed := func(tool string) bool { return slices.Contains(items, tool) }
	switch {
	case !isSet, listed("all"), listed("default"), listed("false"), narrow && isSwitchOf(e.Narrow, name):
		return o
	case len(items) > 0 && o.keeping(listed).count == len(items):
		return o.keeping(func(tool string) bool { return listed(tool) != denies })
	case denies, narrow:
		return atLeast(0)
	}
	return atLeast(min(o.count, len(items)))
}

func (o offer) afterClient(f client.Filter) offer {
	isPattern := func(item string) bool { return strings.Contains(item, "*") }
	switch {
	case !f.Limits():
		return o
	case o.names != nil:
		return o.keeping(f.Permits)
	case f.Allow != nil || f.Guard != nil:
		if o.filtered {
			return atLeast(0)
		}
		listed := offer{names: lists.SortedSet(slices.Concat(f.Allow, f.Guard))}
		return atLeast(min(o.count, listed.keeping(f.Permits).count))
	case slices.ContainsFunc(f.Deny, isPattern) || slices.ContainsFunc(f.Rules, func(r client.ToolRule) bool { return r.Hides }):
		return atLeast(0)
	}
	return atLeast(o.count - len(f.Deny))
}

// inMode reports whether an entry has all the settings of a narrow mode.
func inMode(s *inventory.Server, mode catalog.Mode) bool {
	lacksArg := func(arg string) bool { return !slices.Contains(s.Launch.Args, arg) }
	lacksVariable := func(pair string) bool {
		name, wanted, _ := strings.Cut(pair, "=")
		value, _ := setting(s, catalog.Filter(name))
		return !strings.EqualFold(value, wanted)
	}
	return mode.Name != "" && !slices.ContainsFunc(mode.Args, lacksArg) && !slices.ContainsFunc(mode.Env, lacksVariable) &&
		strings.HasPrefix(s.Endpoint(), mode.URL)
}

// setsInPath gives the sets that an address names below a hosted server's own, as GitHub's /x/issues does.
// A single step, such as /sse, names none.
func setsInPath(s *inventory.Server, e catalog.Entry) (sets string, isSet bool) {
	below, found := strings.CutPrefix(s.Endpoint(), strings.TrimSuffix(e.URL, "/")+"/")
	below, _, _ = strings.Cut(below, "?")
	_, sets, isSet = strings.Cut(strings.Trim(below, "/"), "/")
	return strings.ReplaceAll(sets, "/", ","), isSet && found && e.Toolsets != ""
}

// isSwitchOf reports whether the filter of that name is what turns the mode on.
func isSwitchOf(mode catalog.Mode, name string) bool {
	return slices.Contains(mode.Args, name) || slices.ContainsFunc(mode.Env, func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}

// setting gives the value with which an entry uses a filter. It is "" for a switch, and where it comes from elsewhere.
func setting(s *inventory.Server, filter catalog.Filter) (value string, isSet bool) {
	kind, name := filter.Parse()
	given := func(role client.Role) (string, bool) {
		for _, v := range s.Values {
			if v.Role == role && strings.EqualFold(v.Name, name) {
				return v.Text, v.Text != "" || v.From != ""
			}
		}
		return "", false
	}
	switch kind {
	case catalog.FilterFlag:
		return flagValues(s.Launch.Args, name)
	case catalog.FilterVariable:
		for _, v := range s.Launch.Env {
			if v.Name == name && v.Forwarded {
				value, _ = given(client.Env)
				return value, true
			} else if v.Name == name {
				return v.Value, v.Value != ""
			}
		}
		// A container sees only the variables that its command line passes on.
		if s.Launch.Container == nil {
			return given(client.Env)
		}
	case catalog.FilterHeader:
		// A bridge takes its headers as arguments.
		for _, arg := range s.Args {
			if _, value, found := strings.Cut(strings.ToLower(arg), strings.ToLower(name)+":"); found {
				return value, true
			}
		}
		return given(client.Header)
	case catalog.FilterParameter:
		if address, err := url.Parse(s.Endpoint()); err == nil {
			value = strings.Join(address.Query()[name], ",")
		}
	}
	return value, value != ""
}

// flagValues joins what follows each use of a flag, up to the next flag.
func flagValues(args []string, name string) (values string, isSet bool) {
	inFlag := false
	for _, arg := range args {
		value, joined := strings.CutPrefix(arg, name+"=")
		if strings.HasPrefix(arg, "-") {
			inFlag = arg == name
		}
		isSet = isSet || inFlag || joined && value != ""
		if joined || inFlag && arg != name {
			values += "," + value
		}
	}
	return values, isSet
}
