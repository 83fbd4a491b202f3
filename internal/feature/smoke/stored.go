package smoke

import (
	"cmp"
	"errors"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// Stored gives the last results of the subjects, and starts and fetches nothing.
func Stored(m host.Machine, subjects []Subject) ([]Outcome, error) {
	outcomes := make([]Outcome, len(subjects))
	for i, subject := range subjects {
		record, found, err := storedRecord(m, subject)
		if err != nil && !errors.Is(err, stored.ErrDamaged) {
			return nil, err
		}
		outcomes[i] = recalled(m, subject, record)
		if !found || err != nil {
			outcomes[i].Skipped = cmp.Or(outcomes[i].Skipped, subject.Unrunnable, "no result is stored; run it with --sandbox first")
		}
	}
	return outcomes, nil
}

// allStored gives the last result of everything that was ever tried.
func allStored(m host.Machine) ([]Outcome, error) {
	records, err := stored.All(m)
	var outcomes []Outcome
	for _, record := range records {
		if record.Smoke {
			subject := Subject{Name: record.Name, Target: target.Target{Kind: target.Kind(record.Ecosystem), Name: record.Package}}
			outcomes = append(outcomes, recalled(m, subject, record))
		}
	}
	if err == nil && len(outcomes) == 0 {
		err = errors.New("no result is stored; try a target with --sandbox first")
	}
	return outcomes, err
}

// recalled judges a record by what is known today.
func recalled(m host.Machine, subject Subject, record stored.Record) Outcome {
	o := Outcome{Subject: subject, Result: record.Result(), StoredAt: record.CheckedAt, Skipped: subject.denied}
	if record.Failure == nil && record.Listed != nil {
		o.Conditions = record.Listed.Conditions
	}
	o.compareWithCatalog()
	o.refuseMalware(m, cmp.Or(o.Version, subject.Target.Version))
	return o
}

// storedRecord also accepts a smoke test of the same release under another spelling.
func storedRecord(m host.Machine, subject Subject) (stored.Record, bool, error) {
	record, found, err := stored.Last(m, subject.storedAs())
	if found || err != nil || !subject.Target.IsPackage() || len(subject.Args) > 0 {
		return record, found, err
	}
	lists, err := stored.ForPackage(m, string(subject.Target.Kind), subject.Target.Name)
	for _, listed := range lists {
		if listed.Sandbox != "" && (subject.Target.Version == "" || subject.Target.Version == listed.Version) {
			return stored.Record{CheckedAt: listed.At, Listed: &listed}, true, nil
		}
	}
	return record, false, err
}
