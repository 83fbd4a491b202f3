package secret

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// random stands for a generated secret of no known shape.
var random = strings.Repeat("q7Zk2", 6)

func TestFindKnowsEveryShape(t *testing.T) {
	for _, s := range shapes {
		bodies := []string{strings.Repeat("A1B2C3", 12)}
		if !s.common {
			bodies = append(bodies, strings.Repeat("A", 36), strings.Repeat("1234567890", 4))
		}
		for _, body := range bodies {
			want := []Match{{s.kind, 2, 2 + len(s.prefix+body)}}
			if got := Find("a " + s.prefix + body + " b"); !slices.Equal(got, want) {
				t.Errorf("%s%s: got %v", s.prefix, body, got)
			}
		}
		for _, filler := range []string{"x", "X", "0"} {
			if got := Find(s.prefix + strings.Repeat(filler, 70)); got != nil {
				t.Errorf("%s with filler %s: got %v", s.prefix, filler, got)
			}
		}
	}
}

func TestFind(t *testing.T) {
	alphabet := "abcdefghijklmnopqrstuvwxyz0123456789"
	pem := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + random + "\n-----END RSA PRIVATE KEY-----"
	for _, tc := range []struct{ before, secret, after string }{
		{"", "ghp_" + alphabet, ""},
		{"", "sk-proj-" + alphabet, ""},
		{"", "sk-ant-api03-" + strings.Repeat("a", 36), ""},
		{"", "xoxb-" + "1234567890-1234567890-abcdefghij", ""},
		{`a\n`, "ghp_" + random, "."},
		{"k%3D", "ghp_" + random, "&b"},
		{"\x1b[31m", "ghp_" + random, ""},
		{"Bearer ", "eyJ" + random + "." + random + "." + random, ""},
		{"a ", pem, " b"},
		{"https://hooks.slack.com/services/", "T01/B01/" + random, ""},
		{"postgres://app:", "hunter2", "@db/shop"},
		{"postgres://app:", "p@ss/w#rd?", "@db.example:5432/shop"},
		{"postgres://app:", "a/b+c", "@db"},
		{"postgres://app:", "pa$$w0rd", "@db"},
		{"postgres://app:", "Xk9$mQ2", "@db"},
		{"postgres://me@corp:", "hunter2", "@db"},
		{"postgres://${env:USER}:", "hunter2", "@db"},
		{"postgres://app:${PASS:-", "hunter2", "}@db"},
		{"redis://:", "%C3%A9t%C3%A9", "@cache"},
		{"git+https://", random, "@git.example/a/b@main"},
		{"app:", "hunter2", "@tcp(db:3306)/shop"},
	} {
		text := tc.before + tc.secret + tc.after
		if got := Find(text); len(got) != 1 || text[got[0].Start:got[0].End] != tc.secret {
			t.Errorf("%q: got %v, want %q", text, got, tc.secret)
		}
		if got := Mask(text); got != tc.before+Hidden+tc.after {
			t.Errorf("%q: masked as %q", text, got)
		}
	}
	for _, text := range []string{
		"sk-learn-mcp-server-for-data-science", "npm_config_registry_for_the_whole_team", "ghp_your_personal_access_token_here",
		"pk_live_" + random, "postgres://user:password@db", "postgres://u:${env:P}@db", "postgres://u:<pass>@db", "postgres://u:$PGPASS@db",
		"git+ssh://git@h.example/a/b@main", "git+ssh://git@h.example:a/b@main", "http://localhost:3000/@a/b", "http://h:${PORT}/a@b",
		"file:///C:/a/@b", "http://[::1]:80/a@b", "postgresql://app@localhost:9193/app", "/srv/task-" + random,
	} {
		if got := Find(text); got != nil {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestSensitiveName(t *testing.T) {
	for want, names := range map[bool]string{
		true: `TOKEN API_KEY WREN_KEY Authorization Cookie --password PAT PGPASSWORD PGPASS SSHPASS apiKey X-API-Key AWS_SECRET_ACCESS_KEY DB_PASS MYSQL_PWD
			SECRET_KEY_BASE API_KEY_OPENAI TOKEN_2 clientSecret APIKey SECRET NEXTAUTH_SECRET OAUTH2_TOKEN`,
		false: `MAX_TOKENS TOKEN_FILE KEY_PATH AUTH_MODE AUTH_URL CLIENT_ID PUBLIC_KEY --keyboard PWD OLDPWD PATH AUTHOR TOKENIZER JIRA_PROJECT_KEY
			DEFAULT_MINIMUM_TOKENS --no-auth TOKEN_LIMIT AWS_ACCESS_KEY_ID MONKEY BYPASS SSH_AUTH_SOCK SUPABASE_ANON_KEY --token-env`,
	} {
		for name := range strings.FieldsSeq(names) {
			if SensitiveName(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestVariableName(t *testing.T) {
	for want, names := range map[bool][]string{
		true:  {"TOKEN", "K8S2_API_KEY", "GITHUBPERSONALTOKEN", "github_personal_access_token", "myToken"},
		false: {"", "a-b", "Canary7abc", random, strings.ToUpper(random), "ghp_" + random},
	} {
		for _, name := range names {
			if VariableName(name) != want {
				t.Errorf("%q: want %v", name, want)
			}
		}
	}
}

func TestInline(t *testing.T) {
	for want, settings := range map[bool][]string{
		true: {
			"WREN_KEY=canary-0003", "PASSWORD=test", "PASSWORD=1234", "PASSWORD=postgres", "PASSWORD=P@$$w0rd", "PASSWORD=Tr0ub$dor&3", "TOKEN=abc123", "Authorization=Bearer abc123",
			"TOKEN=${T:-abc123}", "X=${API_KEY:-abc123}", "SECRET=/" + random + "/x", "AUTH=neo4j/hunter2", "Cookie=a=b; c=d", "API_KEY=" + random + "${X}",
		},
		false: {
			"TOKEN=", "TOKEN=${T}", "TOKEN=${T:-}", "TOKEN=$T", "TOKEN=$input:x", "TOKEN=${env.X}", "TOKEN={{X}}", "TOKEN=%X%", "TOKEN=$(gh auth token)",
			"TOKEN=op://a/b/c", "TOKEN={env:X}", "Authorization=Bearer ${X}", "Authorization=Bearer ", "Authorization=Bearer <token>", "TOKEN=true", "TOKEN=4096",
			"AUTH=oauth", "--authentication=azcli", "SSH_KEY=~/.ssh/id", "GOOGLE_APPLICATION_CREDENTIALS=/etc/a.json", `KEY=C:\a\b`, "API_KEY=API_KEY",
			"API_KEY=your-key", "API_KEY=sk-...", "API_KEY={apiKey}", "API_KEY=****", "API_KEY=$HA2_VIBE_API_KEY", "NAME=" + random,
			"AWS_SECRET_ACCESS_KEY=test", "API_KEY=sk-no-key-required", "AZURE_TOKEN_CREDENTIALS=AzureCliCredential", "SSH_KEY=id_ed25519", "TOKEN_ENCODING=cl100k_base",
		},
	} {
		for _, setting := range settings {
			if name, value, _ := strings.Cut(setting, "="); Inline(name, value) != want {
				t.Errorf("%s: want %v", setting, want)
			}
		}
	}
}

func TestPlaceholder(t *testing.T) {
	for want, values := range map[bool][]string{
		true: {
			"<YOUR_KEY>", "YOUR_API_KEY_HERE", "your-token", "changeme", "xxx", "/path/to/x", `C:\path\to\x`, "Bearer <api key>", "--key=REPLACE_ME",
			"https://your-domain.example", "ghp_" + strings.Repeat("x", 36), "api-key-here", "/Users/yourusername/a", "ghp_YourTokenHere",
			"Your API key", "Add your key", "[your key]", "api key here", "https://h.example/{WREN_API_KEY}/mcp", "/Users/username/Desktop", `C:\Users\username\a`,
			"run <path> now",
		},
		false: {
			"a <in >out", "a <in 2>&1", "a < b > c", "lark>=1,<2", "A <a@h.example>", "<b>x</b>", "(?<name>a)", "${YOUR_KEY}", "here", "todo", "xx",
			"@fictco/exchange-mcp", "jsonplaceholder", "enterprise-token", "./...", "--replace-with", random,
			"Your notes", "Your Project", "Your second brain", "Use <thinking> tags", "https://h.example/{id}/{REGION}", "/api/users/username",
		},
	} {
		for _, value := range values {
			if Placeholder(value) != want {
				t.Errorf("%q: want %v", value, want)
			}
		}
	}
}

// texts mark each secret as «secret».
var texts = []string{
	"https://h.example/mcp?a=1&api_key=«abc123»&b=2#access_token=«def456»",
	`{"apiKey":"«a\"b c»","n":{"password": «1234»},"maxTokens":5}`,
	`"{\"token\":\"«abc123»\"}"`,
	"Server=db;Password=«a b!c»;Pwd=«x1y2»;Database=shop",
	`TOKEN=«abc123» npx quill --api-key '«a b c1»' -H "Authorization: Bearer «abc123»" && x`,
	"+  password: «swordfish»\n-  API_KEY = \"«abc123»\"\n",
	"+ \"--token\",\n+ \"«abc123»\",",
	"Cookie: «a=b; c=d»\nnext",
	"x ${API_KEY:-«abc123»}",
	`https://h.example/j?pwd=«swordfish»&a=1 {"pwd":"«a b»","PWD":"«c d»"} PWD=«tulip»;UID=me`,
	`x /user:bob /password:«swordfish» -pwd:«tulip» /token «abc123» && sqlplus scott/«tiger»@db:1521/orcl`,
	"args:\n  - --token\n  - «abc123»\n  - --verbose",
	`cd $PWD; docker run -v "$PWD":/app -v $PWD:/b -v /secrets:/run/secrets -e PWD=/work1234 x --pwd /srv`,
	"POST /token failed, see /password reset and https://h.example/token:refresh",
	"invalid token: expired", "missing token: please set it", "a/auth:1.2.3", "-v secrets:/data", "http://auth:8080", "--token --verbose",
	"TOKEN=$(cat x) KEY=${env:KEY} --token ${input:t}", "token=os.environ['T']", "--api-key <your key>",
}

func unmark(marked string) (text, masked string, secrets []string) {
	for {
		before, rest, found := strings.Cut(marked, "«")
		text, masked = text+before, masked+before
		if !found {
			return text, masked, secrets
		}
		var secret string
		secret, marked, _ = strings.Cut(rest, "»")
		text, masked, secrets = text+secret, masked+Hidden, append(secrets, secret)
	}
}

func TestText(t *testing.T) {
	for _, marked := range texts {
		text, masked, secrets := unmark(marked)
		if got := Mask(text); got != masked {
			t.Errorf("got %q, want %q", got, masked)
		}
		if got := InlineInText(text); !slices.EqualFunc(got, secrets, func(n Named, s string) bool { return strings.HasSuffix(n.Value, s) }) {
			t.Errorf("%q: got %v, want %q", text, got, secrets)
		}
	}
}

func TestMaskURLs(t *testing.T) {
	hash := strings.Repeat("3f2a9c1e", 5)
	for _, marked := range []string{
		"postgres://user:«password»@db", "https://h.example/mcp/s/«" + random + "==»/mcp", "https://h.example/«" + hash[:32] + "»/sse",
		"https://github.com/a/b/archive/" + hash + ".zip", "git+https://h.example/a/b@" + hash, "heron@sha256:" + hash + hash[:24],
		"https://h.example/mcp?project_ref=abcdefghijklmnopq123&features=docs%2Caccount%2Cdatabase&profile=«" + random + "»",
		"https://h.example/docs/model-context-protocol-v2-2026", "https://h.example/${env:A_LONG_NAME_OF_A_KEY}/mcp",
	} {
		if text, masked, _ := unmark(marked); Mask(text) != masked {
			t.Errorf("got %q, want %q", Mask(text), masked)
		}
	}
}

func TestArgs(t *testing.T) {
	hash := strings.Repeat("3f2a9c1e", 4)
	for _, tc := range []struct{ line, names string }{
		{"--token|«a b;c1»|--api-key=«a&b=c d»|--port|80", "--token@1 --api-key@2"},
		{"run|-e|TOKEN=«abc123»|-e|mode=«ro»|--env=A=«b»|-eB=«c»|-e|C|-e|D=${D}|heron", "TOKEN@2"},
		{"--header|Authorization: Bearer ${T}|-H|X-Team:«core»|--header|X-Api-Key: «abc123»", "X-Api-Key@5"},
		{"--headers|Authorization|«Bearer abc123»|https://h.example", "Authorization@2"},
		{"--key|«plain-words»|--token|«WREN_TOKEN»|--token|«SUPER_SECRET_TOKEN»|-k|«" + random + "»", "--token@5"},
		{"region=«eu»|npx|quill|mode=ro", ""},
		{`-c|export a=«b»; MODE=«ro» docker run -e 'B=«c d»' -e C=$C x -H "X-Team: «core»"`, ""},
		{`--config|{"apiKey":"«abc123»"}`, "apiKey@1"},
		{"curl|-u|bob:«a b@c1»|--user=bob:«1234567»|-ubob:«pw»|--proxy|bob:«p@ss»@proxy:8080", ""},
		{"mysql|-uroot|-p«hunter2»|-p|«swordfish»|-p|3306|-p|${P}|-port=80", ""},
		{"npx|-p|mysql-mcp|-p|fern@5.0.0|-p|python3.12|-p|80:80/tcp", ""},
		{"--token|«${" + random + "}»", "--token@1"},
		{"quill|--user|app|-p|«swordfish»", ""},
		{`-c|curl -u 'bob:«a b»' x && sshpass -p «hunter2» ssh h; mysql -p"«c d»" shop`, ""},
		{"x.js|«" + hash + "»|-k|«q7Zk2q7Zk2q7Zk2a»|AC" + hash + "/SK" + hash + ":«" + random + "»|«3f2a9c1e-7b4e-4d21-9c0a-3f2a9c1e7b4e»", ""},
		{"--account-id|" + hash + "|--commit|" + hash + "|heron:1@sha256:" + hash + "|npm:quill@latest|heron:" + hash, ""},
		{"docker|run|-u|1000:1000|--user|node:node|-p|80:80|mysql-mcp|-p|127.0.0.1:80:80|git@h.example:a/b", ""},
		{`npx|-p|quill|python|-u|C:\x.py|-u|x.py|-u|https://h.example|-p|profile`, ""},
		{"--pwd|«swordfish»|--pwd=«/a!b»|--sas|«sv=2024&sig=abc»|/password:«a b»|/P:x|/token|«abc123»|--pass:«tulip»", "--pwd@1 --pwd@2 --sas@4 /password@5 /token@8 --pass@9"},
		{"--token|«/ab/" + random + "»|--token|«--" + random + "»", "--token@1 --token@3"},
		{`--pwd|/srv|--pwd|.|--pwd=src|--pwd|apps/web|--pwd|C:\a|--pwd|~/a|--pwd|${workspaceFolder}|/secrets|/data|/token:/run/t:ro|/c|/keys:C:\a`, ""},
		{`scott/«tiger»@db:1521/shop|--db=a/«p@ss/1x2y»@//db/x|hr/«tulip»@orclpdb1|a/"«b#c»"@db.example/x|a/«tulip7»@shopdb`, "password@0 password@1 password@2 password@3 password@4"},
		{"fictco/quill@main|Fictco/Quill2@trunk|Fictco/Quill2@v1.2.3|fictco/quill@feature/x|fictco/heron@sha256:" + hash + "|@fictco/quill@1.0.0|mail/bob@h.example|a/${P}@db:1521/x", ""},
		{"--oauth|https://h.example|--no-auth|server|--key|name|--token|--verbose", ""},
	} {
		line, masked, _ := unmark(tc.line)
		args := strings.Split(line, "|")
		var names []string
		for _, n := range InlineInArgs(args) {
			names = append(names, fmt.Sprintf("%s@%d", n.Name, n.Arg))
		}
		if got := strings.Join(MaskArgs(args), "|"); got != masked || strings.Join(names, " ") != tc.names {
			t.Errorf("got %s %q\nwant %s %q", got, names, masked, tc.names)
		}
	}
}

func TestMasker(t *testing.T) {
	const value = `canary/0002 "x"`
	m := NewMasker(value, "Bearer canary-0003", "true", "debug", "${A_TOKEN}")
	for _, form := range []string{value, url.QueryEscape(value), `canary/0002 \"x\"`, base64.StdEncoding.EncodeToString([]byte(value)), "canary-0003"} {
		if got := m.Mask("true debug ${A_TOKEN} " + form + "."); got != "true debug ${A_TOKEN} ****." {
			t.Errorf("%s: got %q", form, got)
		}
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\r\nb": `a\x1b[2J\r\nb`, "a\u202eb\u200b\u009b": `a\u202eb\u200b\u009b`, "a\U000E0041\xff": `a\U000e0041\xff`, "a\u200db\ufe0f": `a\u200db\ufe0f`,
		"é 日本 👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3": "é 日本 👩\u200d💻 ❤\ufe0f 1\ufe0f\u20e3",
	} {
		if got := Printable(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPlantedSecretNeverSurvives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Zq7[A-Za-z0-9]{8}k2Wm9[A-Za-z0-9]{12}`).Draw(t, "secret")
		form := rapid.SampledFrom([]string{
			"ghp_%s", "API_KEY=%s", "--password %s", `"token": "%s"`, "mysql://u:%s@db", "https://h.example/s/%s/mcp", "Authorization: Bearer %s",
		}).Draw(t, "form")
		around := rapid.StringOf(rapid.RuneFrom([]rune("ab :=/@&\n")))
		masked := Mask(around.Draw(t, "before") + " " + fmt.Sprintf(form, secret) + " " + around.Draw(t, "after"))
		if strings.Contains(masked, secret[:6]) || strings.Contains(masked, secret[20:]) || Mask(masked) != masked {
			t.Fatalf("masked as %q", masked)
		}
	})
}

func FuzzMask(f *testing.F) {
	for _, marked := range texts {
		text, _, _ := unmark(marked)
		f.Add(text)
	}
	f.Add("postgres://a:b@c/d?e=f a:b@tcp(c) %A% {{b}} <c d>")
	f.Fuzz(func(t *testing.T, text string) {
		planted := text + " ghp_" + random + " " + text
		masked := Mask(planted)
		if Mask(masked) != masked {
			t.Errorf("not at rest: %q", masked)
		}
		args := strings.Split(planted, "|")
		for _, out := range []string{masked, strings.Join(MaskArgs(args), "|"), NewMasker(text).Mask(planted), NewMasker(text).MaskLog(planted)} {
			if strings.Contains(out, random) && !strings.Contains(text, random) {
				t.Errorf("the token survives in %q", out)
			}
		}
		for _, m := range Find(text) {
			if m.Start >= m.End || m.End > len(text) {
				t.Errorf("bad match %v", m)
			}
		}
		if safe := Printable(text); strings.ContainsAny(safe, "\x1b\r\n") {
			t.Errorf("not printable: %q", safe)
		}
	})
}

func BenchmarkEntry(b *testing.B) {
	args := []string{"-y", "@fictco/quill-mcp@1.4.2", "--root", "/home/user/notes", "https://h.example/mcp?team=core"}
	for b.Loop() {
		for _, arg := range args {
			Find(arg)
			Placeholder(arg)
		}
		InlineInArgs(args)
		MaskArgs(args)
		Inline("QUILL_API_KEY", "${env:QUILL_API_KEY}")
	}
}

func TestAnyMixOfSyntaxComesToRest(t *testing.T) {
	pieces := strings.Split(`token|--password|Cookie|Bearer |-e|-H|A|abc123xy|https://|@tcp(|${|:-|}|{|$|%|@|:|=|/|\|"|'|<|>|&|;|,|?|*| | `, "|")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 4, 24).Draw(t, "text"), "")
		for _, masked := range append(MaskArgs([]string{text, "-e", text, "-H", text}), NewMasker(text).Mask(text)) {
			if again := Mask(masked); again != masked {
				t.Fatalf("%q becomes %q", masked, again)
			}
		}
	})
}

func BenchmarkInComment(b *testing.B) {
	text := strings.Repeat(`  some words about the server, and args = ["-y", "quill@1.2.3"] here`+"\n", 10_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		InComment(text)
	}
}
