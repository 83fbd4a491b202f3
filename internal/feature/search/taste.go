package search

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/feature/recommend"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
)

// choose files checked candidates: the best for each job is viable, and the others are rejected with their rule.
func (s searcher) choose(candidates []*Candidate, query []string, result *Matches) {
	sound := standing(candidates)
	slices.SortStableFunc(sound, func(a, b *Candidate) int { return cmp.Compare(*b.Score, *a.Score) })
	for _, c := range sound {
		// Two directories may lead to one server.
		if slices.ContainsFunc(result.Viable, func(v *Candidate) bool { return v.Package == c.Package && v.URL == c.URL }) {
			continue
		}
		s.name(c, result.Viable)
		c.rule, c.objection = s.objectTo(c)
		rival := slices.IndexFunc(result.Viable, func(v *Candidate) bool { return sameJob(v, c, query) })
		switch {
		case c.rule != "":
		case rival >= 0:
			c.rule, c.objection = recommend.Duplicate, "covered by "+result.Viable[rival].Name
		default:
			result.Viable = append(result.Viable, c)
		}
	}
	for _, c := range candidates {
		if c.Rejection() != "" {
			c.Name = c.ListedAs
			result.Rejected = append(result.Rejected, c)
		}
	}
}

// objectTo adds what the catalog knows of a candidate, since a listing does not say that it has a successor.
func (s searcher) objectTo(c *Candidate) (rule, reason string) {
	pick := recommend.Pick{Entry: c.Entry, InstalledBytes: c.installedBytes}
	if known, err := s.catalog.Get(c.Name); err == nil {
		pick.DeprecatedFor = known.DeprecatedFor
	}
	rule, reason = recommend.Objection(s.machine, pick)
	if way := c.nativeWay(); rule == "" && way != "" {
		return recommend.Native, "five-minute rule: an agent " + way
	}
	return rule, reason
}

// nativeWay says how an agent does all that the candidate does, or is "". Without its tools, its description decides.
func (c *Candidate) nativeWay() string {
	if len(c.tools) == 0 {
		return cmp.Or(plainWay(c.Description), httpGet(c.Description))
	}
	var way string
	for _, tool := range c.tools {
		way = toolsWay(tool)
		if len(c.tools) == 1 {
			way = cmp.Or(way, httpGet(c.Description))
		}
		if way == "" {
			break
		}
	}
	return way
}

func toolsWay(tool tooldef.Tool) string {
	var said struct{ Description string }
	_ = json.Unmarshal(tool.Raw, &said) // without one, the name decides
	if len(recommend.Words(said.Description)) > briefWords {
		// So much to say is more than a bare name such as fetch tells.
		return ""
	}
	return cmp.Or(plainWay(spaced(tool.Name)+" "+said.Description), httpGet(spaced(tool.Name)+" "+said.Description))
}

const (
	briefWords = 30
	plainGet   = "does a plain HTTP GET itself"
)

// httpGet finds text that offers GET and no other method.
func httpGet(text string) string {
	words := " " + strings.Join(stems(text), " ") + " "
	has := func(phrase string) bool { return strings.Contains(words, " "+phrase+" ") }
	if (has("http get") || has("get request") && has("url")) && !slices.ContainsFunc([]string{"post", "put", "patch", "delete"}, has) {
		return plainGet
	}
	return ""
}

// plainWay finds text that names a job which needs no server, and nothing else. The words are model-labelled.
func plainWay(text string) string {
	const filler = "simple minimal tiny basic plain small one single tool that which it its from given specified any or in on at " +
		"as by via over just only get return show give content text raw make send perform do doe provide"
	words := lists.Without(stems(text), stems(filler))
	for _, job := range []struct{ way, signs, others string }{
		{plainGet, "url http curl wget webpage", "fetch fetche fetcher fetching download request response body web page website html json"},
		{"has cat, grep and ls", "file directory directorie folder cat grep ls", "read list search searche find local path line pattern"},
		{"runs date itself", "time date", "current now today local utc"},
	} {
		others := lists.Without(words, stems(job.signs))
		if len(others) < len(words) && len(lists.Without(others, stems(job.others))) == 0 {
			return job.way
		}
	}
	return ""
}

// sameJob tells two servers for one job, such as kafka and kafka-tools, from two for one vendor, such as aws-s3 and aws-iam.
func sameJob(a, b *Candidate, query []string) bool {
	asked := stems(strings.Join(query, " "))
	return overlap(a.job(asked), b.job(asked)) == 1 ||
		mostlyAlike(lists.Without(stems(a.Description), asked), lists.Without(stems(b.Description), asked)) ||
		mostlyAlike(a.toolNames(), b.toolNames())
}

// job is what a candidate's name says beyond the query and its publisher.
func (c *Candidate) job(asked []string) []string {
	owner, name := c.parts()
	return lists.Without(stems(name), append(stems(owner+" api client connector official toolkit tools"), asked...))
}

func (c *Candidate) toolNames() (names []string) {
	for _, tool := range c.tools {
		names = append(names, strings.Join(stems(spaced(tool.Name)), " "))
	}
	return names
}

func mostlyAlike(a, b []string) bool { return len(a) > 0 && len(b) > 0 && overlap(a, b) > 0.6 }

// overlap is the share of the shorter list that the other has too, and 1 if it is empty.
func overlap(a, b []string) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	return 1 - float64(len(lists.Without(a, b)))/float64(max(len(a), 1))
}

func stems(text string) []string {
	words := recommend.Words(text)
	for i, word := range words {
		words[i] = strings.TrimSuffix(word, "s")
	}
	return words
}

// spaced parts the words of httpGet.
func spaced(name string) string {
	var out strings.Builder
	var last rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(last) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last = r
	}
	return out.String()
}
