package keychain

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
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
	_, inFolder := host.Within(realPath(dir), realPath(m.StateDir()))
	_, holdsHome := host.Within(realPath(dir), realPath(m.Home))
	switch {
	case inFolder && !holdsHome:
		return fmt.Errorf("the state folder %s lies in the project, so it opens no password manager", m.StateDir())
	case !index.IsNative(m):
		return fmt.Errorf("the state folder %s is a copy, so it opens no password manager; if it is yours, run: mcpvet secret grant NAME", m.StateDir())
	}
	return nil
}

func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return path
	}
	return resolved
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

func output(ctx context.Context, command process.Command) (string, error) {
	// Both may ask for a fingerprint or a passphrase.
	const longestWait = 25 * time.Second
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	p, err := process.Start(command)
	if err != nil {
		return "", err
	}
	defer p.Stop()
	p.Stdin.Close()
	answered := make(chan []byte, 1)
	go func() {
		text, _ := io.ReadAll(io.LimitReader(p.Stdout, LargestValue+1))
		if len(text) <= LargestValue {
			<-p.Exited
		}
		answered <- text
	}()
	select {
	case <-ctx.Done():
		return "", errors.New("it did not answer in time; unlock it, and start the server again")
	case text := <-answered:
		if len(text) > LargestValue {
			return "", fmt.Errorf("it gave more than %d KiB", LargestValue>>10)
		}
		if outcome := p.Outcome(); !outcome.Success() {
			said := strings.TrimSpace(p.Stderr.String())
			return "", fmt.Errorf("%s: %s", outcome, secret.Mask(said[strings.LastIndexByte(said, '\n')+1:]))
		}
		return string(text), nil
	}
}
