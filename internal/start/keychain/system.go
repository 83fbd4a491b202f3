package keychain

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/zalando/go-keyring"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/grants"
)

// longestCall leaves time to type a password into the system's dialog.
const longestCall = 20 * time.Second

const unlockAdvice = "unlock it, as by logging in to the desktop, and try again; where there is none, use --store file"

// On macOS the library runs security, and keeps only its exit status: the last byte of an OSStatus.
const (
	noInteraction = -25308 & 0xff
	authFailed    = -25293 & 0xff
	userCanceled  = -128 & 0xff
)

// turn lets one call at a time through, as the library has one connection for the whole process.
var turn = make(chan struct{}, 1)

// system is the keychain of the operating system.
type system struct{ machine host.Machine }

// serviceOf names the items of a state folder, so that no other one reads or overwrites them.
func serviceOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("mcpvet-%x", sum[:16])
}

// item keeps api_key apart from API_KEY on Windows, whose Credential Manager ignores case.
func (s system) item(name string) string {
	if s.machine.OS != host.Windows || name == strings.ToUpper(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name, sum[:4])
}

// folders gives the state folder's path, and then those former ones that are now links to it.
func (s system) folders(index *grants.Index) ([]string, error) {
	dir, err := store.Resolve(s.machine.StateDir())
	linked := slices.DeleteFunc(slices.Clone(index.Folders), func(former string) bool { return former == dir || host.RealPath(former) != dir })
	return append([]string{dir}, linked...), err
}

// wayBack says how to reach the items of a state folder that has moved, or gives "".
func wayBack(m host.Machine, index *grants.Index) string {
	dir := host.RealPath(m.StateDir())
	for _, former := range index.Folders {
		if host.RealPath(former) != dir {
			return fmt.Sprintf("the keychain holds the items of %s, where the state folder was; move it back, or make that path a link to %s", former, dir)
		}
	}
	return ""
}

func (s system) get(ctx context.Context, index *grants.Index, name string) (text string, err error) {
	folders, err := s.folders(index)
	if err != nil {
		return "", err
	}
	for _, dir := range folders {
		text, err = s.call(ctx, index, func() (string, error) { return keyring.Get(serviceOf(dir), s.item(name)) })
		if !errors.Is(err, ErrMissing) {
			break
		}
	}
	return text, err
}

func (s system) put(ctx context.Context, index *grants.Index, name string, text *string) error {
	folders, err := s.folders(index)
	if err != nil {
		return err
	}
	if text != nil {
		index.Folders = lists.AppendNew(index.Folders, folders[0])
		_, err = s.call(ctx, index, func() (string, error) { return "", keyring.Set(serviceOf(folders[0]), s.item(name), *text) })
		return err
	}
	for _, dir := range folders {
		_, err = s.call(ctx, index, func() (string, error) { return "", keyring.Delete(serviceOf(dir), s.item(name)) })
		if err != nil && !errors.Is(err, ErrMissing) {
			return err
		}
	}
	return nil
}

func (s system) putAll(ctx context.Context, index *grants.Index, texts map[string]*string) error {
	for name, text := range texts {
		if err := s.put(ctx, index, name, text); err != nil {
			return fmt.Errorf("cannot store %s: %w", name, err)
		}
	}
	return nil
}

// call tries each bus that may lead to the keychain, and notes in the index the one that did.
func (s system) call(ctx context.Context, index *grants.Index, work func() (string, error)) (string, error) {
	if s.machine.OS != runtime.GOOS {
		return "", errors.New("there is no keychain of " + s.machine.OS + " here; use --store file")
	}
	ctx, cancel := context.WithTimeout(ctx, longestCall)
	defer cancel()
	var first error
	for _, bus := range liveBuses(s.machine, index) {
		text, err := untilDone(ctx, bus, work)
		if err == nil || errors.Is(err, keyring.ErrNotFound) {
			index.Bus, index.StandIn = bus, s.machine.StandIn
			return text, explain(err)
		}
		first = cmp.Or(first, explain(err))
	}
	return "", cmp.Or(first, errors.New("there is no keychain here, as no D-Bus session was found; log in to a desktop, or use --store file"))
}

// untilDone gives up on a call when ctx ends. The library takes no context, and would wait at a dialog for ever.
func untilDone(ctx context.Context, bus string, work func() (string, error)) (string, error) {
	select {
	case turn <- struct{}{}:
	case <-ctx.Done():
		return "", ctx.Err()
	}
	var text string
	done := make(chan error, 1)
	go func() {
		defer func() { <-turn }()
		var failed error
		// The library trusts the types in a reply.
		crashed := host.Contain(func() {
			failed = connect(bus)
			if failed == nil {
				text, failed = work()
			}
		})
		done <- cmp.Or(crashed, failed)
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func explain(err error) error {
	var status int
	if ended, ok := errors.AsType[*exec.ExitError](err); ok {
		status = ended.ExitCode()
	}
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, keyring.ErrNotFound):
		return ErrMissing
	case errors.Is(err, keyring.ErrSetDataTooBig):
		return errors.New("the secret is too large for this system's keychain, which takes about 2,500 bytes; use --store file")
	case errors.Is(err, context.DeadlineExceeded):
		return errors.New("the keychain did not answer in time, and may be locked; " + unlockAdvice)
	case status == noInteraction:
		return errors.New("the keychain is locked, and macOS cannot ask for its password here, as over SSH; run security unlock-keychain, or use --store file")
	case status == userCanceled, status == authFailed:
		return errors.New("macOS asked for leave to use the keychain, and did not get it; try again, and allow it")
	case strings.Contains(err.Error(), "failed to unlock"):
		return errors.New("the keychain is locked; " + unlockAdvice)
	case strings.Contains(err.Error(), "org.freedesktop.secrets"):
		return errors.New("no keychain answers on this D-Bus session; start one, such as gnome-keyring, or use --store file")
	}
	return fmt.Errorf("the keychain failed: %w; %s", err, unlockAdvice)
}
