package upstream

import (
	"fmt"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestWhereALoginGoes(t *testing.T) {
	const own = "registry=https://r.example/npm/\n//r.example/npm/:_authToken=${SECRET}\n"
	for name, c := range map[string]struct{ user, project, environment, address, want string }{
		"its own registry":         {user: own, address: "https://r.example/npm/@s%2fa", want: "Bearer sesame"},
		"a tarball beside it":      {user: own, address: "https://r.example/files/a.tgz", want: "Bearer sesame"},
		"a relative tarball":       {user: own, address: "a/-/a.tgz", want: "Bearer sesame"},
		"another host":             {user: own, address: "https://r.example.org/npm/a.tgz"},
		"another port":             {user: own, address: "https://r.example:8443/npm/a.tgz"},
		"in the clear":             {user: own, address: "http://r.example/npm/a.tgz"},
		"the project's registry":   {user: own, project: "registry=https://other.example/npm/", address: "a"},
		"a path that starts alike": {user: own, project: "registry=https://r.example/npm-other/", address: "a"},
		"the project's downgrade":  {user: own, project: "registry=http://r.example/npm/", address: "a"},
		"the project's variable":   {project: own, address: "a"},
		"the project picks ours":   {user: own, project: "registry=https://r.example/npm", address: "a", want: "Bearer sesame"},
		"the user's plain HTTP":    {user: "registry=http://r.example\n//r.example/:_authToken=t", address: "a", want: "Bearer t"},
		"the most exact path":      {user: own + "//r.example/:_authToken=wide", address: "a", want: "Bearer sesame"},
		"the environment first":    {user: own, environment: "npm_config_//r.example/npm/:_authToken=Env", address: "a", want: "Bearer Env"},
		"a ready pair":             {user: "registry=https://r.example\n//r.example/:_auth=\"dTpwdw==\"", address: "a", want: "Basic dTpwdw=="},
		"a name and password":      {user: "registry=https://r.example\n//r.example/:username=u\n//r.example/:_password=cHc=", address: "a", want: "Basic dTpwdw=="},
	} {
		m := hosttest.New(t)
		m.Environ = append(m.Environ, "SECRET=sesame", c.environment)
		hosttest.Write(t, m, "~/.npmrc", c.user)
		hosttest.Write(t, m, ".npmrc", c.project)
		npm := New(m, Options{}).NPM
		registry, err := npm.Registry("@s/a")
		if got := npm.login(registry, c.address); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestNPMRCIsDecodedOrRefused(t *testing.T) {
	for content, want := range map[string]string{
		"\ufeffregistry=https://r.example":      "https://r.example <nil>",
		"registry=https://r.example\n# caf\xe9": " cannot read the project's .npmrc: line 2: the file is not UTF-8: save it as UTF-8",
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/.npmrc", "registry=https://own.example")
		hosttest.Write(t, m, ".npmrc", content)
		if registry, err := New(m, Options{}).NPM.Registry("a"); fmt.Sprint(registry.base, " ", err) != want {
			t.Errorf("%q: got %q, %v", content, registry.base, err)
		}
	}
}
