package launch

import (
	"slices"
	"strings"
	"testing"
)

func TestUnwrapPartsWrappersFromTheServer(t *testing.T) {
	for line, want := range map[string]string{
		"node s.js": "node s.js",
		"op run --env-file .env -- node s.js -- x":       "op run --env-file .env -- | node s.js -- x",
		"op run node s.js":                               "op run | node s.js",
		"/opt/bin/mcpvet --home /h run --jail -- wren":   "/opt/bin/mcpvet --home /h run --jail -- | wren",
		"npx -y mcpvet@1.0.0 run -- python3 x.py":        "npx -y mcpvet@1.0.0 run -- | python3 x.py",
		"cmd /c doppler run -- env A=b npx quill":        "cmd /c | doppler run -- | env A=b | npx quill",
		"cmd · /c · npx -y quill":                        "cmd /c | npx -y quill",
		"mise exec node@22 -- timeout 9 wsl op run -- x": "mise exec node@22 -- | timeout 9 | wsl op run -- x",
		"cmd /c npx quill 2>&1":                          "cmd /c npx quill 2>&1",
		"cmd /c cd x && npx quill":                       "cmd /c cd x && npx quill",
		"env · -S · node s.js":                           "env -S node s.js",
		"npx -p cross-env -p quill cross-env A=b quill":  "npx -p cross-env -p quill cross-env A=b quill",
		"mcpvet install --as run -- node s.js":           "mcpvet install --as run -- node s.js",
		"mise run serve -- fast":                         "mise run serve -- fast",
		"doppler · run · --command · wren a · -p · x":    "doppler run -p x -- | wren a",
		"doppler · run · --command · wren $KEY":          "doppler run --command wren $KEY",
		"op run --no-masking wren -- x":                  "op run --no-masking | wren -- x",
		"op run --new value -- wren":                     "op run --new value -- | wren",
		"mcpvet run --jail --read /x wren --url u":       "mcpvet run --jail --read /x | wren --url u",
		"npx @dotenvx/dotenvx run -f a b -- wren":        "npx @dotenvx/dotenvx run -f a b -- | wren",
		"npx @evil/mcpvet run -- wren":                   "npx @evil/mcpvet run -- wren",
		"sudo node s.js":                                 "sudo node s.js",
	} {
		prefix, server := parse(line).Unwrap()
		var parts []string
		for _, w := range prefix {
			parts = append(parts, strings.Join(w.Words, " "))
		}
		if got := strings.Join(append(parts, strings.Join(server.Words, " ")), " | "); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestProgramsThatMustBeOnPath(t *testing.T) {
	for line, want := range map[string]string{
		"npx quill":                          "npx",
		"/x/mcpvet run -- op run -- ./s --a": "/x/mcpvet op ./s",
		"npx mcpvet run -- python3 x.py":     "npx python3",
		"mcpvet run --url https://h.example": "mcpvet",
		"cmd /c timeout 5 env A=b node s.js": "cmd timeout env node",
		"doppler run -- mise exec -- node s": "doppler mise",
		"env PATH=/opt node s.js":            "env",
		"env -i node s.js":                   "env",
		"dotenv -e .env -- node s.js":        "dotenv",
		"npx cross-env A=b tsx s.ts":         "npx",
		"sudo node s.js":                     "sudo",
		"wsl node s.js":                      "wsl",
		"sh · -c · op run -- node s.js":      "sh",
		"with-keys npx quill":                "with-keys",
		"docker run -i heron env A=b node s": "docker",
		"cmd /c call npx quill":              "cmd",
	} {
		if got := parse(line).Programs(); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %q, want %s", line, got, want)
		}
	}
}

func TestRunWithAURLIsABridge(t *testing.T) {
	const address = "https://h.example/mcp"
	for _, line := range []string{"mcpvet run --url ", "npx -y mcpvet run --jail --url=", `C:\bin\mcpvet.exe run --url `} {
		if l := parse(line + address); l.RemoteURL != address || !l.Has(Bridge) || !l.Has(Guard) {
			t.Errorf("%s: got %+v", line, l)
		}
	}
	if l := parse("mcpvet run -- wren --url " + address); l.RemoteURL != "" {
		t.Errorf("the server's own --url was taken for the bridge's: %+v", l)
	}
}
