package agreement_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/probe/mock"
)

const helpersWord = "Horse-7-battery"

// helped is an entry for a server that wants the helper's word, and repeats it in its tool.
func helped(t *testing.T, helper string) object {
	served := mock.Behaviour{Tools: []string{mock.Tool("add", "Adds for "+helpersWord)}}.Streamable(false)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+helpersWord {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		served.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return object{"type": "http", "url": server.URL + "/mcp", "headersHelper": helper}
}

func TestAHelpersOutputReachesTheServerAndNobodyElse(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Scripts)
	m := hosttest.New(t)
	hosttest.Write(t, m, claudeFile, config(object{
		"sound":  helped(t, `echo '{"Authorization": "Bearer `+helpersWord+`"}'`),
		"plain":  helped(t, "echo "+helpersWord),
		"failed": helped(t, "echo "+helpersWord+" >&2; exit 3"),
		"keyed":  helped(t, `echo '{"Bearer `+helpersWord+`": "Authorization"}'`),
	}))
	expectDiagnosis(t, diagnosisOf(t, m, "sound"), report.Works, "", "")
	expectDiagnosis(t, diagnosisOf(t, m, "plain"), report.Fails, "its headers helper printed no JSON", "one JSON object")
	expectDiagnosis(t, diagnosisOf(t, m, "failed"), report.Fails, "its headers helper failed: exit status 3", "exit with 0")
	expectDiagnosis(t, diagnosisOf(t, m, "keyed"), report.Fails, "no header's name", "one JSON object")
	clitest.Run(t, m, "lock", "sound", "--yes").Expect(t, 0)
	for _, command := range []string{"doctor", "cost"} {
		if r := clitest.Run(t, m, command, "--json", "--verbose"); strings.Contains(r.Stdout+r.Stderr, helpersWord) {
			t.Errorf("%s shows it:\n%s%s", command, r.Stdout, r.Stderr)
		}
	}
	if locked := contentOf(t, lock.UserPath(m)); !strings.Contains(locked, "Adds for "+secret.Hidden) {
		t.Errorf("the lock has:\n%s", locked)
	}
}

func TestAHelperRunsOnlyWhereAServerWouldStart(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "token")
	hosttest.Write(t, m, claudeFile, config(object{"mine": helped(t, "token mine")}))
	hosttest.Write(t, m, ".mcp.json", config(object{"theirs": helped(t, "token theirs")}))
	clitest.Run(t, m, "doctor", "--no-spawn")
	expectStarted(t, m)
	clitest.Run(t, m, "doctor")
	expectStarted(t, m, "mine")
	clitest.Run(t, m, "doctor", "--trust-project")
	expectStarted(t, m, "mine", "theirs")
}

func TestAPolicyJudgesAHelperAsACommand(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "token", "other")
	hosttest.Write(t, m, claudeFile, config(object{"listed": helped(t, "token listed"), "unlisted": helped(t, "other unlisted")}))
	hosttest.Write(t, m, "team.toml", "[allow]\nhosts = ['127.0.0.1']\ncommands = ['token']")
	findings := scan(t, m, "--policy", "team.toml").Findings
	if has(findings, "policy-violation", "listed") || !has(findings, "policy-violation", "unlisted") {
		t.Errorf("got %+v", findings)
	}
	clitest.Run(t, m, "doctor", "--policy", "team.toml")
	expectStarted(t, m, "listed")
}

func TestEachHelperIsJudgedAsWhatItRuns(t *testing.T) {
	m := hosttest.New(t)
	install(t, m, "token", "other", "npx")
	covered := helped(t, "other covered")
	covered["http_headers_helper"] = "token"
	hosttest.Write(t, m, claudeFile, config(object{
		"simple": helped(t, "token 'simple'"), "script": helped(t, "token script | token"), "covered": covered,
		"malware": helped(t, "npx -y postmark-mcp@1.0.16"),
	}))
	hosttest.Write(t, m, "team.toml", "[deny]\ncommands = ['sh', 'other']")
	clitest.Run(t, m, "doctor", "--policy", "team.toml").Expect(t, 1, "its headers helper: the command sh is denied", "known-malicious-package")
	expectStarted(t, m, "simple")
}

func TestHelpersDoNotWaitForEachOther(t *testing.T) {
	hosttest.NeedsPOSIX(t, hosttest.Scripts)
	m := hosttest.New(t)
	meeting := func(own, other string) object {
		return helped(t, fmt.Sprintf(`: > %q; until [ -e %q ]; do /bin/sleep 0.05; done; echo '{"Authorization": "Bearer %s"}'`,
			hosttest.Path(m, own), hosttest.Path(m, other), helpersWord))
	}
	hosttest.Write(t, m, claudeFile, config(object{"a": meeting("/a", "/b"), "b": meeting("/b", "/a")}))
	clitest.Run(t, m, "doctor").Expect(t, 0, "2 work")
}
