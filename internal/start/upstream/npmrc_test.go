package upstream

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

func TestNPMRCValues(t *testing.T) {
	m := hosttest.New(t)
	m.Environ = append(m.Environ, "SET=yes")
	for line, want := range map[string]string{
		`k = "a#b;c"`: "a#b;c", `k='a#b'`: "a#b", `k=a\#b\;c ; why`: "a#b;c", `k=a#b`: "a", `k=C:\certs\a.pem`: `C:\certs\a.pem`, `k="a\nb"`: "a\nb",
		`"k"=a=b`: "a=b", `k`: "true", "k[]=a\nk[]=b": "a\n\nb", "k=a\rk=b": "b", "  # k=a": "", "[section]\nk=a": "",
		`k=${SET}/${UNSET}/${UNSET?}/`: "yes/${UNSET}//", `k=\${SET}`: "${SET}",
	} {
		if got := expand(m, parseNPMRC(line)["k"]); got != want {
			t.Errorf("%q: got %q", line, got)
		}
	}
}

func TestAScopeInTheGlobalFile(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Paths)
	for _, c := range []struct{ global, file, text, variable string }{
		{"/node/etc/npmrc", "none", "", ""},
		{"~/.npm-global/etc/npmrc", "~/.npmrc", "prefix=~/.npm-global", ""},
		{"/etc/npmrc", "/node/lib/node_modules/npm/npmrc", "globalconfig=ROOT/etc/npmrc", ""},
		{"/srv/npmrc", "none", "", "NPM_CONFIG_GLOBALCONFIG=ROOT/srv/npmrc"},
	} {
		m := hosttest.New(t)
		fill := strings.NewReplacer("ROOT", m.SystemRoot).Replace
		hosttest.Install(t, m, "../node/bin/node", "../node/lib/node_modules/npm/bin/npm-cli.js", "sh")
		hosttest.Must(t, os.Symlink("../node/bin/node", hosttest.Path(m, "/bin/node")))
		hosttest.Must(t, os.Symlink("../node/lib/node_modules/npm/bin/npm-cli.js", hosttest.Path(m, "/bin/npm")))
		m.Environ = append(m.Environ, "npm_config_registry=https://usual.example", fill(c.variable))
		hosttest.Write(t, m, c.file, fill(c.text))
		hosttest.Write(t, m, c.global, "@s:registry=https://own.example/\n//own.example/:_authToken='t#1'")
		npm := New(m, Options{}).NPM
		if registry, err := npm.Registry("@s/a"); registry.base != "https://own.example" || npm.login(registry, "a") != "Bearer t#1" {
			t.Errorf("%s: got %q, %v", c.global, registry.base, err)
		}
	}
}

func TestTheWayToTheNPMRegistry(t *testing.T) {
	answer := func(from string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, `{"readme": "%s%s", "versions": {"1.0.0": {}}}`, from, r.Header.Get("Authorization"))
		}
	}
	plain, proxy, secure := httptest.NewServer(answer("direct")), httptest.NewServer(answer("proxied")), httptest.NewUnstartedServer(answer("secure"))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	for _, server := range []*httptest.Server{plain, proxy, secure} {
		defer server.Close()
	}
	certificate := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw}))
	fill := strings.NewReplacer("PLAIN", plain.URL, "PROXY", proxy.URL, "SECURE", secure.URL, "PEM", fmt.Sprintf("%q", certificate),
		"LOGIN", strings.TrimPrefix(secure.URL, "https:")+"/:_authToken=t").Replace
	for _, c := range []struct{ user, project, want string }{
		{"registry=PLAIN\nproxy=PROXY", "", "proxied"},
		{"registry=PLAIN\nproxy=PLAIN\nhttps-proxy=PROXY", "", "proxied"},
		{"registry=PLAIN\nproxy=PROXY\nnoproxy[]=example.com\nnoproxy[]=127.0.0.1", "", "direct"},
		{"registry=PLAIN\nproxy=PROXY", "proxy=null", "direct"},
		{"registry=PLAIN", "proxy=PROXY", "proxied, by the project"},
		{"registry=PLAIN", "proxy=http://${HOME}.example", "builds its proxy from a variable"},
		{"registry=SECURE", "", "its certificate is not trusted"},
		{"registry=SECURE", "strict-ssl=false", "its certificate is not trusted"},
		{"registry=SECURE\nstrict-ssl=false", "", "secure"},
		{"registry=SECURE\ncafile=~/ca.pem\nLOGIN", "", "secureBearer t"},
		{"registry=SECURE\nca[]=PEM", "", "secure"},
		{"registry=SECURE\nLOGIN", "ca=PEM\nproxy=PROXY\nnoproxy=127.0.0.1", "secure, by the project"},
	} {
		m := hosttest.New(t)
		hosttest.Write(t, m, "~/ca.pem", certificate)
		hosttest.Write(t, m, "~/.npmrc", fill(c.user))
		hosttest.Write(t, m, ".npmrc", fill(c.project))
		npm := New(m, Options{}).NPM
		p, err := npm.Package(t.Context(), "a")
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v: %v", c, err)
			}
			continue
		}
		if registry, _ := npm.Registry("a"); registry.ProjectFile != "" {
			p.Readme += ", by the project"
		}
		if p.Readme != c.want {
			t.Errorf("%+v: got %q", c, p.Readme)
		}
	}
}
