package keychain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/grants"
	"github.com/mcpvet/mcpvet/internal/start/process"
)

// checkNative refuses a state folder that a checkout may have brought along. Our own stores would give such a folder
// nothing, but a password manager knows nothing of state folders.
func checkNative(m host.Machine, index *grants.Index, dir string) error {
	inFolder := host.Holds(host.RealPath(dir), host.RealPath(m.StateDir()))
	switch {
	case inFolder && !holdsHome(host.RealPath(dir), m.Home):
		return fmt.Errorf("the state folder %s lies in the project, so it opens no password manager", m.StateDir())
	case !index.IsNative(m):
		return fmt.Errorf("the state folder %s is a copy, so it opens no password manager; if it is yours, run: mcpvet secret grant NAME", m.StateDir())
	}
	return nil
}

// askManager runs op or pass in the state folder, with the environment that the grant lets through.
func askManager(ctx context.Context, m host.Machine, environ []string, stored secret.Stored) (secret.Value, error) {
	path, found := host.Machine{OS: m.OS, Environ: environ}.LookPath(stored.Store)
	if !found {
		return secret.Value{}, fmt.Errorf("%s needs %s, which is not on PATH; install it, and run mcpvet secret grant NAME again", stored, stored.Store)
	}
	args := []string{"read", "--no-newline", stored.String()}
	if stored.Store == secret.InPass {
		args = []string{"show", "--", stored.Key}
	}
	text, err := output(ctx, process.Command{Path: path, Args: args, Env: environ, Dir: m.StateDir()})
	if stored.Store == secret.InPass {
		// By its convention the first line is the password, and the rest are notes.
		text, _, _ = strings.Cut(text, "\n")
		text = strings.TrimSuffix(text, "\r")
	}
	if err == nil && checkValue(secret.NewValue(text)) != nil {
		err = fmt.Errorf("it gave no text of 1 byte to %d KiB", LargestValue>>10)
	}
	if err != nil {
		return secret.Value{}, fmt.Errorf("%s cannot read %s: %w", stored.Store, stored, err)
	}
	return secret.NewValue(text), nil
}

// output ends nothing but the program itself, as an agent that it has started serves other servers too.
func output(ctx context.Context, command process.Command) (string, error) {
	// Both may ask for a fingerprint or a passphrase.
	const longestWait = 25 * time.Second
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	var stdout bounded
	var stderr process.Tail
	cmd := exec.CommandContext(ctx, command.Path, command.Args...)
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = command.Env, command.Dir, &stdout, &stderr, time.Second
	err := cmd.Run()
	said := strings.TrimSpace(stderr.String())
	switch {
	case len(stdout) > LargestValue:
		return "", fmt.Errorf("it gave more than %d KiB", LargestValue>>10)
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return string(stdout), nil
	case ctx.Err() != nil:
		return "", errors.New("it did not answer in time; unlock it, and start the server again")
	}
	return "", fmt.Errorf("%w: %s", err, secret.Mask(said[strings.LastIndexByte(said, '\n')+1:]))
}

// bounded takes no more once it holds over LargestValue.
type bounded []byte

func (b *bounded) Write(data []byte) (int, error) {
	if len(*b) > LargestValue {
		return 0, io.ErrShortWrite
	}
	*b = append(*b, data...)
	return len(data), nil
}
