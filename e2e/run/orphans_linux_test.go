package run_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// stubborn ignores SIGTERM and its input. Its daemon has another session and parent, no variables and none of its streams.
const stubborn = `trap '' TERM; sleep 60 & echo $PPID $$ $! >"$0"
(setsid env -i /bin/sleep 60 <&- >&- 2>&- & echo $! >>"$0")
echo '{"id":"q"}'; `

func isAlive(pid string) bool {
	stat, err := os.ReadFile("/proc/" + pid + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

// startFamily gives a session once its server has started all three of its processes.
// The guard counts as a fourth, since it writes its log into the home after they have ended.
func startFamily(t testing.TB, before []string, then string) (*session, []string) {
	m := hosttest.New(t)
	pids := filepath.Join(m.Home, "pids")
	cmd := command(t, m, slices.Concat(before, guarded([]string{"sh", hosttest.Write(t, m, "~/server.sh", strings.ReplaceAll(stubborn, "$0", pids)+then)})))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s := open(t, cmd)
	s.ask("ping", `{}`)
	text, _ := os.ReadFile(pids)
	family := strings.Fields(string(text))
	if len(family) != 4 || slices.ContainsFunc(family, func(pid string) bool { return !isAlive(pid) }) {
		t.Fatalf("the family is %v", family)
	}
	return s, family
}

func awaitEnd(t testing.TB, family []string) {
	for start := time.Now(); slices.ContainsFunc(family, isAlive); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > 15*time.Second {
			t.Fatalf("some of %v are left", family)
		}
	}
}

var departures = map[string]struct {
	// before is a client that starts us.
	before []string
	leave  func(*session)
}{
	"EOF":        {leave: func(s *session) { s.in.Close() }},
	"SIGINT":     {leave: func(s *session) { _ = s.Process.Signal(syscall.SIGINT) }},
	"SIGKILL":    {leave: func(s *session) { _ = s.Process.Kill() }},
	"group kill": {leave: func(s *session) { _ = syscall.Kill(-s.Process.Pid, syscall.SIGKILL) }},
	"client killed, its pipe held by another": {[]string{"sh", "-c", `"$@"; :`, "sh"}, func(s *session) { _ = s.Process.Kill() }},
	"EOF behind unread input": {leave: func(s *session) {
		fmt.Fprint(s.in, strings.Repeat("x", 100<<10)+"\nmore\n")
		s.in.Close()
	}},
}

func TestNothingOutlivesTheClient(t *testing.T) {
	for name, c := range departures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, family := startFamily(t, c.before, "wait")
			c.leave(s)
			awaitEnd(t, family)
		})
	}
}

func TestOneRunEndsOnlyItsOwnWhenItsServerDies(t *testing.T) {
	_, others := startFamily(t, nil, "wait")
	s, family := startFamily(t, nil, "read a; read b; exit 5")
	fmt.Fprintln(s.in, "go")
	awaitEnd(t, family)
	if exit := s.close(); exit != 5 || slices.ContainsFunc(others, func(pid string) bool { return !isAlive(pid) }) {
		t.Errorf("exit %d, or some of %v have ended", exit, others)
	}
}
