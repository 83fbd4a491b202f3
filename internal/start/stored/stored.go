// Package stored keeps what probes found, with its date, so that it can be used again without starting
// anything. It lies in our state, apart from the catalog. It holds no secret, and a failure never erases
// the last list of tools.
package stored

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/store"
	"github.com/mcpvet/mcpvet/internal/model/tooldef"
	"github.com/mcpvet/mcpvet/internal/start/probe"
)

const (
	kind    = "evidence"
	version = 1
)

var (
	// ErrDamaged is why a record cannot be read, unless a newer mcpvet wrote it.
	ErrDamaged = errors.New("a stored result is damaged")
	// ErrReplaced comes from a Save that succeeded, and is worth a note.
	ErrReplaced = errors.New("a stored result was damaged, and has been replaced")
)

// Subject is what was probed.
type Subject struct {
	Name string `json:"name"`
	// ID tells one launch from another. Only its hash is stored, and it holds no secret that could be guessed from that.
	ID string `json:"-"`
	// Smoke is set for a target of smoke, as opposed to a configured entry.
	Smoke bool `json:"smoke,omitempty"`
	// Ecosystem and Package are empty where nothing is downloaded.
	Ecosystem string `json:"ecosystem,omitempty"`
	Package   string `json:"package,omitempty"`
}

// Record is the latest probe of a subject.
type Record struct {
	Schema string `json:"schema"`
	Subject
	CheckedAt time.Time      `json:"checked_at"`
	Failure   *probe.Failure `json:"failure,omitempty"`
	// ClientOnly and Login are the failure's.
	Login      probe.LoginFault `json:"login,omitempty"`
	ClientOnly bool             `json:"client_only,omitempty"`
	// Listed is the latest success, which is older than CheckedAt after a failure, and nil if there was none.
	Listed *Listed `json:"listed,omitempty"`
}

// Conditions is what smoke knows beyond the probe.
type Conditions struct {
	Version        string `json:"version,omitempty"`
	Sandbox        string `json:"sandbox,omitempty"`
	InstalledBytes int64  `json:"installed_bytes,omitempty"`
}

// Listed is a list of tools, masked.
type Listed struct {
	At time.Time `json:"at"`
	Conditions
	Protocol     string            `json:"protocol"`
	Transport    string            `json:"transport"`
	LatencyMS    int64             `json:"latency_ms"`
	Tokens       int               `json:"tokens"`
	Names        []string          `json:"names"`
	Instructions string            `json:"instructions,omitempty"`
	Tools        []json.RawMessage `json:"tools"`
	Seen         probe.Seen        `json:"seen,omitzero"`
	// Since is when the subject first gave a list, and Added dates the tools that came later.
	Since time.Time            `json:"since,omitzero"`
	Added map[string]time.Time `json:"added,omitempty"`
}

func folder(m host.Machine) string { return filepath.Join(m.StateDir(), "probes") }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:10])
}

// A file's name starts with its package, so that a package's records are found without reading the rest.
func packagePrefix(ecosystem, name string) string {
	return digest(ecosystem+":"+launch.CanonicalName(ecosystem, name)) + "-"
}

func (s Subject) path(m host.Machine) string {
	return filepath.Join(folder(m), packagePrefix(s.Ecosystem, s.Package)+digest(s.ID)+".json")
}

// Save stores a result.
func Save(ctx context.Context, m host.Machine, subject Subject, result probe.Result, conditions Conditions) error {
	unlock, err := store.Lock(ctx, folder(m))
	if err != nil {
		return err
	}
	defer unlock()
	earlier, _, err := Last(m, subject)
	damaged := errors.Is(err, ErrDamaged)
	if err != nil && !damaged {
		return err
	}
	now := m.Now().UTC().Truncate(time.Second)
	record := Record{Schema: store.Schema(kind, version), Subject: subject, CheckedAt: now, Failure: result.Failure, Listed: earlier.Listed}
	if result.Failure != nil {
		record.ClientOnly, record.Login = result.Failure.ClientOnly, result.Failure.Login
	} else {
		masked := result.Masked(result.Mask)
		record.Listed = &Listed{
			At: now, Conditions: conditions, Protocol: result.Protocol, Transport: result.Transport,
			LatencyMS: result.Latency.Milliseconds(), Tokens: result.Tokens, Names: masked.Names(), Instructions: masked.Instructions,
			Seen: result.Seen.Masked(result.Mask), Added: arrivals(earlier.Listed, masked.Names(), now),
		}
		if earlier.Listed != nil {
			record.Listed.Since = cmp.Or(earlier.Listed.Since, earlier.Listed.At)
		}
		for _, tool := range masked.Tools {
			record.Listed.Tools = append(record.Listed.Tools, tool.Raw)
		}
	}
	err = store.Save(subject.path(m), record, 0o600)
	if err == nil && damaged {
		return ErrReplaced
	}
	return err
}

// Forget deletes the records whose text holds a secret that masking has missed.
func Forget(ctx context.Context, m host.Machine, holdsSecret func(text string) bool) error {
	if len(paths(m, "")) == 0 {
		return nil
	}
	unlock, err := store.Lock(ctx, folder(m))
	if err != nil {
		return err
	}
	defer unlock()
	for _, path := range paths(m, "") {
		text, err := os.ReadFile(path)
		if err == nil && holdsSecret(string(text)) {
			err = store.Remove(path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Last is the stored record of exactly this subject.
func Last(m host.Machine, subject Subject) (record Record, found bool, err error) {
	return read(subject.path(m))
}

func read(path string) (record Record, found bool, err error) {
	found, err = store.Load(path, kind, version, &record)
	if err == nil && found && record.Failure == nil && record.Listed == nil {
		err = errors.New(path + ": it holds no result")
	}
	if err != nil && !errors.Is(err, store.ErrNewer) {
		return Record{}, found, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	if record.Failure != nil {
		record.Failure.ClientOnly, record.Failure.Login = record.ClientOnly, record.Login
	}
	return record, found, err
}

// ForPackage gives the lists that a package has served under any version or launch, newest first.
func ForPackage(m host.Machine, ecosystem, name string) ([]Listed, error) {
	records, err := load(m, packagePrefix(ecosystem, name))
	var lists []Listed
	for _, record := range records {
		if record.Listed != nil {
			lists = append(lists, *record.Listed)
		}
	}
	slices.SortStableFunc(lists, func(a, b Listed) int { return b.At.Compare(a.At) })
	return lists, err
}

// All gives every record that is not damaged, sorted by name.
func All(m host.Machine) ([]Record, error) {
	records, err := load(m, "")
	slices.SortStableFunc(records, func(a, b Record) int { return strings.Compare(a.Name, b.Name) })
	return records, err
}

// Damage says what is wrong with each record that All and ForPackage pass over.
func Damage(m host.Machine) (notes []string) {
	for _, path := range paths(m, "") {
		_, _, err := read(path)
		if errors.Is(err, ErrDamaged) {
			notes = append(notes, err.Error())
		}
	}
	return notes
}

func paths(m host.Machine, prefix string) (paths []string) {
	entries, _ := os.ReadDir(folder(m)) // absent until the first probe
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(folder(m), entry.Name()))
		}
	}
	return paths
}

func load(m host.Machine, prefix string) ([]Record, error) {
	var records []Record
	for _, path := range paths(m, prefix) {
		switch record, _, err := read(path); {
		case err == nil:
			records = append(records, record)
		case !errors.Is(err, ErrDamaged):
			return nil, err
		}
	}
	return records, nil
}

// Result is the probe as it went.
func (r Record) Result() probe.Result {
	if r.Failure != nil || r.Listed == nil {
		return probe.Result{Failure: r.Failure}
	}
	result := probe.Result{
		Protocol: r.Listed.Protocol, Transport: r.Listed.Transport, Tokens: r.Listed.Tokens,
		Latency: time.Duration(r.Listed.LatencyMS) * time.Millisecond, Seen: r.Listed.Seen,
	}
	result.Instructions = r.Listed.Instructions
	for _, raw := range r.Listed.Tools {
		if tool, err := tooldef.Parse(raw); err == nil {
			result.Tools = append(result.Tools, tool)
		}
	}
	return result
}
