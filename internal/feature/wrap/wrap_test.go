package wrap

import (
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
)

func TestTools(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	m := hosttest.New(t)
	script := hosttest.Write(t, m, "tool.py", "")
	hosttest.Write(t, m, "go.mod", "")
	for spec, want := range map[string]string{
		"a: wc -l {path}":                             `"params":{"path":{"type":"string"}},"command":[["wc"],["-l"],[{"param":"path"}]]`,
		"a: ps --format '{{.Name}} {{id}} {}' ''":     `[["ps"],["--format"],["{{.Name}} {id} {}"],[""]]`,
		"a: seq {n:int} {n}":                          `"params":{"n":{"type":"integer"}}`,
		"a: ./run.sh --token={token}":                 `["` + m.Project + `/run.sh"],["--token=",{"param":"token"}]`,
		`a: sh -c 'wc -l "$1"' sh {path}`:             `["sh"],[{"param":"path"}]`,
		"a: PUT https://example.com/{id}?x=1 {why}":   `"url":["https://example.com/",{"param":"id"},"?x=1"],"body":["why"]`,
		"a: python3 tool.py go.mod {x}":               `["` + script + `"],["go.mod"]`,
		"a: ls ~/notes/{x}":                           `["` + m.Home + `/notes/",{"param":"x"}]`,
		"a: sed -n {from:int},{to:int}p {f}":          `"params":{"f"`,
		"a: awk -v x={x} '{print $NF}' {f}":           `["{print $NF}"]`,
		"a: GET https://example.com/?$top={n}":        `"https://example.com/?$top="`,
		"a: gh pr list --limit {n:int?}":              `"optional":["n"],"command":[["gh"],["pr"],["list"],["--limit",{"onlyWith":"n"}],[{"param":"n"}]]`,
		"a: ls -l -- {dir?}":                          `[["ls"],["-l"],["--"],[{"param":"dir"}]]`,
		"a: ls -l --sort={by?}":                       `[["ls"],["-l"],["--sort=",{"param":"by"}]]`,
		`a: jq '{n: .n} | {"a":1}' {{n:int?}} x{2,3}`: `["{n: .n} | {\"a\":1}"],["{n:int?}"],["x{2,3}"]`,

		"a: python3.12 -u {x}":                           "choose the program",
		"a: python3 -m {x}":                              "choose the program",
		"a: find . -exec {x} {} +":                       "choose the program",
		"a: find . -exec sh -c 'echo {x}' +":             "read as code",
		"a: awk -F , {x} f":                              "read as code",
		"a: sed -e p -e s/{x}/y/ f":                      "read as code",
		"a: ls $HOME":                                    "no shell expands",
		"a: cd /":                                        "part of a shell",
		"a: wc {path":                                    "no placeholder",
		"a: wc {path??}":                                 "{path??} is no placeholder",
		"a: seq {n?:int}":                                "no placeholder",
		"a: seq {n:int=3}":                               "no placeholder",
		"a: seq {n:int how many}":                        "{n:int is no placeholder",
		"a: seq '{n: int}'":                              "no placeholder",
		"a: seq {n=5}":                                   "no placeholder",
		"a: GET https://example.com/?n={n=5}":            "no placeholder",
		"a: seq {n:str=x}":                               "no placeholder",
		"a: seq {n:list[str]}":                           "no placeholder",
		"a: awk 'BEGIN{n=0}' {{n=5}}":                    `["BEGIN{n=0}"],["{n=5}"]`,
		"a: seq {n:}":                                    "no placeholder",
		"a: seq {größe}":                                 "no placeholder",
		"a: seq {n:date?}":                               "no known type",
		"a: seq {n?} {n}":                                "required in another",
		"a: {program?}":                                  "choose the program",
		"a: awk {n:int?} {f}":                            "left out, a value would be read as code",
		"a: cat {dir}/{f?}":                              "other text",
		"a: curl https://example.com/?q={q?}":            "other text",
		"a: GET https://example.com/{id?}":               "in the query",
		"a: GET https://example.com/?q={a?}x":            "in the query",
		"a: post https://example.com":                    "capitals",
		"wc -l {path}":                                   "write a tool as",
		"https://example.com":                            "write a tool as",
		"a: cat {f} | wc":                                "one command",
		"a: X=1 wc":                                      "start the command with env",
		"a: {program} -l":                                "choose the program",
		"a: env X=1 {program}":                           "choose the program",
		"a: npx -y {package}":                            "choose the program",
		"a: bash {script}":                               "choose the program",
		"a: sh -c 'wc {path}'":                           "read as code",
		"a: python3 -c 'print({x})'":                     "read as code",
		"a: ssh box wc {path}":                           "read as code",
		"a: ls --{flag}":                                 "choose the flag",
		"a: ls {n:date}":                                 "no known type",
		"a: ls {n:int} {n:bool}":                         "two types",
		"a: ls ${HOME}":                                  "no shell expands",
		"a: get https://example.com":                     "capitals",
		"a: GET":                                         "URL must follow",
		"a: GET file:///etc/{x}":                         "URL must follow",
		"a: GET https://{site}/x":                        "not in its host",
		"a: GET https://example.com{p}":                  "not in its host",
		"a: GET https://example.com/ {x}":                "JSON body",
		"a: gh --token ghp_" + strings.Repeat("aB3d", 9): "holds a secret",
	} {
		parsed, err := parseTool(m, spec)
		got, _ := store.Encode(parsed, "")
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.Contains(string(got), want) {
			t.Errorf("%s\n got %s\nwant %s", spec, got, want)
		}
	}
}

func TestPlanRefuses(t *testing.T) {
	m := hosttest.New(t)
	c, err := catalog.Open(m, "")
	if err != nil {
		t.Fatal(err)
	}
	for want, o := range map[string]Options{
		"cannot name a server": {Name: "../x"},
		"already has":          {Name: "github"},
		"24h at most":          {Name: "x", Timeout: 1000 * time.Hour},
		"two tools":            {Name: "x", Tools: []string{"a: ls", "a: wc"}},
		"no such tool":         {Name: "x", Tools: []string{"a: ls"}, Descriptions: []string{"b: Lists"}},
		"the tool a lacks":     {Name: "x", Tools: []string{"a: ls"}, Descriptions: []string{"a.dir: where"}},
		"write --describe":     {Name: "x", Tools: []string{"a: ls"}, Descriptions: []string{"Lists files"}},
		"exists already":       {Name: "x", Dir: "."},
		"name of a variable":   {Name: "x", AuthEnv: "sk-123"},
		"--auth-header as":     {Name: "x", AuthEnv: "T", AuthHeader: "X Key"},
		"unencrypted":          {Name: "x", AuthEnv: "T", Tools: []string{"a: GET http://example.com"}},
		"go to both":           {Name: "x", AuthEnv: "T", Tools: []string{"a: GET https://example.com", "b: GET https://example.org"}},
	} {
		o.MaxOutput = DefaultMaxOutput
		if _, err := Plan(m, c, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}

func TestTemplatesLoseNoText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.SampledFrom([]string{"{v}", "{}", "{.a}", "{1}", "é", "-", " ", "'"})).Draw(t, "pieces")
		word, parser := strings.Join(pieces, ""), tool{Params: map[string]param{}}
		parts, err := parser.parseTemplate(word)
		if want := strings.ReplaceAll(word, "{v}", "#"); err != nil || parts.with("#") != want {
			t.Fatalf("%q became %q, %v", word, parts.with("#"), err)
		}
	})
}

func TestCommandKeepsWindowsBackslashes(t *testing.T) {
	m := hosttest.New(t)
	m.OS = host.Windows
	var parsed tool
	hosttest.Must(t, parsed.parseCommand(m, `rg '\d+' C:\logs\today.txt`))
	got, err := store.Encode(parsed.Command, "")
	if want := `[["rg"],["\\d+"],["C:\\logs\\today.txt"]]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
