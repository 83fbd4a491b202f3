package stack

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

type files = map[string]string

func read(t *testing.T, written files) *Project {
	m := hosttest.New(t)
	for name, text := range written {
		hosttest.Write(t, m, name, text)
	}
	return Read(m)
}

func names(signs []Sign) string {
	var all []string
	for _, sign := range signs {
		all = append(all, sign.Name)
	}
	return strings.Join(slices.Compact(all), " ")
}

func TestSigns(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		kind  Kind
		want  string
	}{
		"workspaces": {files{
			"package.json":           `{"workspaces": {"packages": ["libs/*", "../outside"]}, "peerDependencies": {"no": "1"}}`,
			"libs/a/package.json":    "\ufeff" + `{"dependencies": {"pg": "8"}}`,
			"src/package.json":       `{"dependencies": {"no": "1"}}`,
			"~/outside/package.json": `{"dependencies": {"no": "1"}}`,
		}, Dependency, "pg"},
		"requirements": {files{
			"requirements.txt": "-r deps/base.in\r\n--hash=sha256:00\r\n# no\r\nZope.Interface [a, b]>=1 # café\r\n-e git+https://example.com/x#egg=thing\r\n",
			"deps/base.in":     "-r ../requirements.txt\nredis",
		}, Dependency, "redis thing zope-interface zope-interface[a] zope-interface[b]"},
		"UTF-16":    {files{"requirements-dev.txt": "\xff\xfer\x00q\x00\n\x00"}, Dependency, "rq"},
		"pyproject": {files{"pyproject.toml": "[dependency-groups]\ndev = ['a', {include-group = 'x'}]\n[project.optional-dependencies]\ndb = ['b']"}, Dependency, "a b"},
		"go.work":   {files{"go.work": "go 1.26\nuse (\n./a\n)\nuse ./b", "a/go.mod": "require a.io/x/v2 v2.0.0", "b/go.mod": "require b.io/y v1.0.0"}, Dependency, "a.io/x/v2 b.io/y"},
		"cargo":     {files{"Cargo.toml": "[target.'cfg(unix)'.dependencies]\ndb = {package = 'tokio_postgres'}"}, Dependency, "tokio-postgres"},
		"others": {files{
			"pom.xml": "", "mix.exs": `[{:phoenix, "1"}, {:postgrex, ">= 0"}] # {:no, "1"}`, "Podfile": "pod 'Sentry'\n# pod 'No'",
			"pubspec.yaml": "dependencies: {supabase_flutter: ^2}", "deno.json": `{"imports": {"a": "npm:@a/b@1", "c": "./c.ts", "d": "npm:"}}`,
			".terraform.lock.hcl": `provider "r.io/hashicorp/aws" {`, "serverless.yml": "provider: {name: google}",
		}, Dependency, "@a/b phoenix postgrex sentry serverless[google] supabase-flutter terraform[aws]"},
		"maven": {files{
			"pom.xml": "<?xml version='1.0' encoding='ISO-8859-1'?><project><name>café&nbsp;</name><modules><module>m</module></modules></project>",
			"m/pom.xml": "<project><dependencies><!--\n<dependency><artifactId>no</artifactId></dependency>\n--><dependency><groupId>g</groupId>" +
				"<artifactId>a</artifactId><exclusions><exclusion><artifactId>no</artifactId></exclusion></exclusions></dependency></dependencies></project>",
		}, Dependency, "a g:a"},
		"gradle": {files{
			"settings.gradle":           "include ':a',\n  ':b:c'",
			"b/c/build.gradle":          "/*\napi 'no:no:1'\n*/\napi 'g:x:1'\napi project(':b:c')",
			"gradle/libs.versions.toml": "[libraries]\ny = {module = 'g:y'}\nz = {group = 'g', name = 'z'}",
		}, Dependency, "g:x g:y g:z x y z"},
		"solution": {files{
			"a.sln":          `Project("{0}") = "A", "src\A\A.csproj", "{1}"`,
			"src/A/A.csproj": `<Project><ItemGroup><PackageReference Version="9" Include="Npgsql"/></ItemGroup></Project>`,
		}, Dependency, "npgsql"},
		"older Python": {files{
			"environment.yml": "dependencies: ['forge::a=1', {pip: [b]}]",
			"setup.cfg":       "[options]\ninstall_requires =\n  c>=1\n  # no\n  d\npackages = no",
			"setup.py":        "setup(install_requires=[\n'e[x]>1,<2', # no\n\"f\"], name='no')",
		}, Dependency, "a b c d e e[x] f"},
		"parts by name": {files{
			"shop-api/requirements.txt": "a", "src-tauri/Cargo.toml": "dependencies.b = '1'", "example-app/requirements.txt": "no", "docs/requirements.txt": "no",
		}, Dependency, "a b"},
		"images":                    {files{"docker-compose.dev.yml": "x: &x {image: 'r.io:5000/a/redis:7@sha256:00'}\nservices:\n  a: {<<: *x}\n  b: {image: '${DB:-postgres:17}'}"}, Image, "postgres r.io:5000/a/redis"},
		"names, never values":       {files{".env": "export A=1\n# B=2\nKEY=\"one\nINSIDE=\\\"x\nSTILL=y\"\nVITE_C = 'z'\nD=\nnot a setting\nOPEN='x\nE=1"}, Variable, "A C D E KEY OPEN"},
		"a virtualenv named .env":   {files{".env/pyvenv.cfg": "A=1"}, Variable, ""},
		"remotes":                   {files{".git/config": "[remote \"a\"]\nurl = https://me:pw@GitHub.com/a/b\n[remote \"b\"]\nurl = ../local\n[remote \"c\"]\nurl=box.lan:x\n[submodule \"d\"]\nurl = https://no.io/x"}, Remote, "box.lan github.com"},
		"worktree":                  {files{".git": "gitdir: ../main/.git/worktrees/w\n", "~/main/.git/worktrees/w/commondir": "../..\n", "~/main/.git/config": "[remote \"o\"]\nurl = git@gitlab.com:a/b"}, Remote, "gitlab.com"},
		"the home's own repository": {files{"~/.git/config": "[remote \"o\"]\nurl = git@github.com:me/dotfiles"}, Remote, ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := read(t, c.files)
			if got := names(p.Find(c.kind, "*")); got != c.want || p.Warnings != nil {
				t.Errorf("got %q and %v, want %q", got, p.Warnings, c.want)
			}
		})
	}
}

func TestBrokenFilesAreWarnings(t *testing.T) {
	p := read(t, files{
		"package.json": "{\n\"a\" hunter2", "Cargo.toml": "a = hunter2", "go.mod": "module a\nrequire hunter2", "compose.yml": "- hunter2",
		"pom.xml":          "<project>\n<hunter2",
		"requirements.txt": "redis", "Gemfile": "gem 'pg'\n# caf\xe9",
	})
	var got []string
	for _, w := range p.Warnings {
		place, _, _ := strings.Cut(w, ": ")
		got = append(got, place)
	}
	if want := "[Cargo.toml:1 Gemfile:2 compose.yml go.mod:2 package.json:2 pom.xml:2]"; fmt.Sprint(got) != want || strings.Contains(fmt.Sprint(p.Warnings), "hunter2") {
		t.Errorf("got %v, want %s and no quote", p.Warnings, want)
	}
	if got := names(p.Find(Dependency, "*")); got != "redis" {
		t.Errorf("the sound file gave %q", got)
	}
}

func TestFind(t *testing.T) {
	p := read(t, files{
		"package.json": `{"dependencies": {"pg-boss": "1", "@a/b": "1"}}`, "go.mod": "require (\na.io/x/v2 v2.0.0\na.io/xy v1.0.0\n)",
		"compose.yml": "services: {a: {image: bitnami/redis}, b: {image: mongo-express}}", "a.xcodeproj/x": "", "supabase/config.toml": "",
	})
	for _, c := range []struct {
		kind          Kind
		pattern, want string
	}{
		{Dependency, "pg", ""}, {Dependency, "@a/*", "@a/b"}, {Dependency, "a.io/x", "a.io/x/v2"},
		{Image, "redis", "bitnami/redis"}, {Image, "mongo", ""},
		{File, "*.xcodeproj", "a.xcodeproj/"}, {File, "supabase/config.toml", "supabase/config.toml"}, {File, "supabase/other", ""},
	} {
		if got := names(p.Find(c.kind, c.pattern)); got != c.want {
			t.Errorf("%s %s: got %q, want %q", c.kind, c.pattern, got, c.want)
		}
	}
}
