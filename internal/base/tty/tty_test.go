package tty

import (
	"strings"
	"testing"
)

func TestWrap(t *testing.T) {
	s := Style{Width: 20}
	for text, want := range map[string]string{
		"one two  three four five":               "> one two  three\n  four five\n",
		"a " + strings.Repeat("長", 12):           "> a\n  長長長長長長長長長\n  長長長\n",
		"/srv/some/folder/mcp.json:12":           "> /srv/some/folder/\n  mcp.json:12\n",
		"see https://example.com/a/long/address": "> see\n  https://\n  example.com/a/\n  long/address\n",
	} {
		if got := s.Wrap("> ", "  ", text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestColourChangesNoLayout(t *testing.T) {
	table := func(s Style) string {
		return s.Table([]Column{{Title: "NAME", Min: 8}, {Title: "N", Right: true}, {Title: "WHO", Min: 10}},
			[][]string{{s.Red("a-rather-long-name"), "12", s.Bold("one") + " two three four"}, {"b", "3", ""}})
	}
	want := "NAME        N  WHO\na-rather…  12  one two\n               three four\nb           3\n"
	plain, painted := table(Style{Width: 27}), table(Style{Width: 27, Color: true})
	if plain != want || painted == plain || StripEscapes(painted) != plain {
		t.Errorf("got\n%s%q\nwant\n%s", plain, painted, want)
	}
}
