package launch

import (
	"fmt"
	"strings"
	"testing"
)

func recipeOf(t *testing.T, line string) (Recipe, error) {
	t.Helper()
	words := strings.Fields(line)
	return Parse(words[0], words[1:]).Recipe()
}

func TestRecipe(t *testing.T) {
	for line, want := range map[string]string{
		"npx -y @a/b@1.2.3 --port 1 -y":                             "[] npm [@a/b@1.2.3] [] (  ) [--port 1 -y]",
		"/opt/bin/npx --yes --before=2026-01-01 -- b@1.2.3 -- x":    "[] npm [b@1.2.3] [--before=2026-01-01] (  ) [-- x]",
		"npx -p a@1.0.0 --package=b@2.0.0 b serve":                  "[] npm [b@2.0.0 a@1.0.0] [] ( b ) [serve]",
		"npx --registry http://r --@a:registry=http://s @a/b@1.2.3": "[] npm [@a/b@1.2.3] [--registry=http://r --@a:registry=http://s] (  ) []",
		"npm --silent exec b@1.2.3 -y x -- --flag":                  "[] npm [b@1.2.3] [] (  ) [x --flag]",
		"bun x b@1.2.3 x":                "[] npm [b@1.2.3] [] (  ) [x]",
		"pnpm --package=a@1.0.0 dlx b x": "[] npm [a@1.0.0] [] ( b ) [x]",
		"cmd /c npx -y b@1.2.3":          "[] npm [b@1.2.3] [] (  ) []",
		"op run -- env A=b npx b@1.2.3":  "[op run -- env A=b] npm [b@1.2.3] [] (  ) []",
		"uvx b@1.2 --with x":             "[] uv [b==1.2] [] ( b ) [--with x]",
		"uvx -p 3.12 --from a[x,y]==1 -w c==2,d==3 -i http://r b serve": "[] uv [a[x,y]==1 c==2 d==3] [--index-url=http://r] (3.12 b ) [serve]",
		"uv -q tool run --with c==2 b[cli]==1.2":                        "[] uv [b[cli]==1.2 c==2] [] ( b ) []",
		"uvx --from a==1 python -m a":                                   "[] uv [a==1] [] ( python ) [-m a]",
		"pipx run --python 3.12 --spec a==1 b x":                        "[] pip [a==1] [] (3.12 b ) [x]",
	} {
		r, err := recipeOf(t, line)
		got := fmt.Sprint(r.Prefix, " ", r.Installer, " ", r.Specs, " ", r.Options, " (", r.Python, " ", r.Program, " ) ", r.Args)
		if err != nil || got != want {
			t.Errorf("%s:\n got %s, %v\nwant %s", line, got, err, want)
		}
	}
}

func TestRecipeRefusesWhatItDoesNotUnderstand(t *testing.T) {
	for line, want := range map[string]string{
		"node server.js":                         "no npm or PyPI package",
		"docker run a:1.2.3":                     "no npm or PyPI package",
		"npx -y b":                               "b is not pinned",
		"npx b@^1.2.3":                           "b is not pinned",
		"uvx --with c b==1":                      "c is not pinned",
		"npx --node-options=canary b@1.2.3":      "what --node-options changes",
		"bunx --bun b@1.2.3":                     "what --bun changes",
		"pipx run --pip-args=canary b==1":        "what --pip-args changes",
		"uvx --env-file canary b==1":             "what --env-file changes",
		"npx --userconfig canary b@1.2.3":        "depends on the folder",
		"uvx --with ./local b==1":                "elsewhere",
		"npx -p ./local -p b@1.2.3 b":            "elsewhere",
		"npx x@npm:b@1.2.3":                      "alias",
		"uvx --from b==1;os_name=='nt' b":        "condition",
		"npx -p b@1.2.3 /bin/sh":                 "no program of the package",
		"npx -p b@1.2.3 -c b":                    "a shell reads",
		"yarn dlx b@1.2.3":                       "cannot stand in for yarn dlx",
		"uv run --with b==1 b":                   "cannot stand in for uv run",
		"mise exec node@18 -- npx b@1.2.3":       "behind mise",
		"env PATH=/opt npx b@1.2.3":              "behind env",
		"doppler run -- npx b@1.2.3":             "behind doppler",
		"ssh far npx b@1.2.3":                    "",
		"fnm exec --using 18 npx -y b@1.2.3":     "behind fnm",
		"npx dotenv-cli@1.0.0 -- npx -y b@1.2.3": "",
	} {
		_, err := recipeOf(t, line)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "canary") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
