//go:build linux || darwin

package process

import (
	"bufio"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

func TestAnOrphanInAGroupOfItsOwnIsEnded(t *testing.T) {
	// With job control, bash gives the sleep a group. Once its parent has left, only the session says whose it is.
	p, err := Start(Command{Path: "/bin/bash", Args: []string{"-c", "(set -m; /bin/sleep 60 & echo $!); echo left; read line"}})
	if err != nil {
		t.Fatal(err)
	}
	defer p.Stop()
	output := bufio.NewReader(p.Stdout)
	line, _ := output.ReadString('\n')
	_, _ = output.ReadString('\n')
	pid, _ := strconv.Atoi(strings.TrimSpace(line))
	runs := func() bool {
		return slices.ContainsFunc(processTable(), func(e processEntry) bool { return e.pid == pid })
	}
	if pid == 0 || !runs() {
		t.Fatalf("no orphan runs: %q", line)
	}
	p.Stop()
	for deadline := time.Now().Add(10 * time.Second); runs(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it was left behind")
		}
	}
}
