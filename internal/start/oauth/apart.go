package oauth

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

// renewerWord is the one argument of the process that renews a login.
const renewerWord = "__renew-login"

// An errand is that process's input.
type errand struct{ Path, Key, Stale, Version string }

// renewApart leaves a renewal to a process of its own. Clients kill their servers without warning, and a refresh
// token that has been rotated and not stored is a login lost. Where none can start, started is false.
func renewApart(ctx context.Context, m host.Machine, job errand) (started bool, err error) {
	self, _ := os.Executable() // without one, there is no such file
	running, runningErr := os.Stat(self)
	named, namedErr := os.Stat(m.Program)
	if runningErr != nil || namedErr != nil || !os.SameFile(running, named) {
		return false, nil
	}
	input, err := json.Marshal(job)
	if err != nil {
		return false, nil
	}
	var said bytes.Buffer
	cmd := exec.Command(self, renewerWord)
	cmd.Env, cmd.SysProcAttr = append([]string{}, m.Environ...), detached()
	cmd.Stdin, cmd.Stdout = bytes.NewReader(input), &said
	if err := cmd.Start(); err != nil {
		return false, nil
	}
	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	select {
	case <-ctx.Done():
		return true, ctx.Err()
	case err = <-done:
	}
	if err != nil || said.Len() > 0 {
		return true, errors.New(cmp.Or(strings.TrimSpace(said.String()), fmt.Sprint(err)))
	}
	return true, nil
}

// AsRenewer does the work of that process, if args are its command line.
func AsRenewer(m host.Machine, args []string, stdin io.Reader, stdout io.Writer) bool {
	if len(args) != 1 || args[0] != renewerWord {
		return false
	}
	var job errand
	err := json.NewDecoder(io.LimitReader(stdin, largestRecord)).Decode(&job)
	if err == nil {
		key := keychain.LoginKey{Value: secret.NewValue(job.Key)}
		err = renew(context.Background(), networkOf(m, job.Version), job.Path, key, secret.NewValue(job.Stale), m.Now)
	}
	if err != nil {
		fmt.Fprintln(stdout, err)
	}
	return true
}
