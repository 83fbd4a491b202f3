package smoke

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/feature/lock"
	"github.com/mcpvet/mcpvet/internal/judge"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/model/catalog"
	"github.com/mcpvet/mcpvet/internal/model/target"
	"github.com/mcpvet/mcpvet/internal/output/report"
	"github.com/mcpvet/mcpvet/internal/start/configured"
	"github.com/mcpvet/mcpvet/internal/start/stored"
)

// Request says what to try, and how.
type Request struct {
	Options
	Judge   judge.Judge
	Catalog *catalog.Catalog
	// Command is the one to try, or with one target the arguments for that.
	Targets, Command []string
	// All takes the whole catalog. Placeholders makes up what its entries need.
	All, Placeholders bool
	// Jailed is consent to run in a jail. NoSpawn gives stored results, and runs nothing.
	Jailed, NoSpawn bool
	// Describe adds what each server tells a model. Lock is the file that is to approve the servers, or "".
	Describe bool
	Lock     string
	// Progress hears how many trials have ended.
	Progress func(done, total int)
}

// Run tries the servers that the policy does not refuse.
func (r Request) Run(ctx context.Context) (*report.Probe, []Outcome, error) {
	m := r.Judge.Machine
	subjects, err := r.subjects()
	if err != nil {
		return nil, nil, host.Mistakef("%v", err)
	}
	if r.Lock != "" && len(subjects) == 0 {
		return nil, nil, host.Mistakef("--lock needs the targets to approve")
	}
	if _, err := lock.Load(m.Abs(r.Lock)); r.Lock != "" && err != nil {
		return nil, nil, host.Mistakef("--lock: %v", err)
	}
	// What a person reads and approves must be the whole offer.
	r.Capable = r.Describe || r.Lock != ""
	findings := Admit(r.Judge, subjects, r.Env)
	var outcomes []Outcome
	switch {
	case !r.NoSpawn:
		outcomes, err = r.start(ctx, subjects)
	case len(subjects) > 0:
		outcomes, err = Stored(m, subjects)
	default:
		outcomes, err = allStored(m)
	}
	if err != nil && len(outcomes) == 0 {
		return nil, nil, err
	}
	survey := configured.NewSurvey(m, r.Version, err)
	if r.NoSpawn {
		survey.Notes = append(survey.Notes, stored.Damage(m)...)
	}
	var probed, capable []rule.Probed
	for _, o := range outcomes {
		row := configured.Row(o.Subject.Name, o.Skipped, o.Result, o.StoredAt)
		row.Sandbox, row.Version = report.Optional(o.Sandbox), report.Optional(o.Version)
		row.InstalledBytes, row.CatalogTools = report.Known(o.InstalledBytes), report.Known(o.Subject.CatalogTools)
		if r.Describe && o.listed() {
			row.Descriptions = o.descriptions()
		}
		survey.Report.Servers = append(survey.Report.Servers, row)
		probed = append(probed, rule.Probed{Name: o.Subject.Name, Listing: o.Listing, Line: o.Line})
		capable = append(capable, rule.Probed{Name: o.Subject.Name, Listing: lock.OnlyCapable(o.Result), Line: o.Line})
		if o.Malware != nil {
			findings = append(findings, rule.RefusedMalware(o.Subject.Name, o.Malware.Source()))
		}
	}
	survey.Findings = slices.Concat(findings, rule.Tools(probed), rule.Texts(capable))
	if r.Lock != "" && ctx.Err() == nil {
		if err := r.approve(survey, outcomes); err != nil {
			return nil, nil, err
		}
	}
	return survey.Judged(r.Judge), outcomes, nil
}

// Admit keeps the subjects that the policy refuses from being run, and gives the violations. env is as in a Request.
func Admit(j judge.Judge, subjects []Subject, env []string) (findings []rule.Finding) {
	for i, subject := range subjects {
		judged := subject.forPolicy()
		for _, pair := range env {
			name, value, isSet := strings.Cut(pair, "=")
			if !isSet {
				value = j.Machine.Getenv(name)
			}
			judged.Env = append(judged.Env, launch.Variable{Name: name, Value: value})
		}
		reason, violations := j.AgainstTrial(subject.Name, judged)
		subjects[i].denied, findings = reason, append(findings, violations...)
	}
	return findings
}

func (r Request) start(ctx context.Context, subjects []Subject) ([]Outcome, error) {
	m := r.Judge.Machine
	if !r.Jailed && !r.Unsafe {
		return nil, host.Mistakef("smoke runs code that you do not trust yet: pass --sandbox to jail it, or --unsafe to run it with all of your rights")
	}
	r.Env = slices.Clone(r.Env)
	for i, pair := range r.Env {
		if strings.Contains(pair, "=") {
			continue
		}
		value, set := m.LookupEnv(pair)
		if !set {
			return nil, host.Mistakef("--env %s: that variable is not set", pair)
		}
		r.Env[i] += "=" + value
	}
	for _, path := range r.Read {
		if _, err := os.Stat(m.Abs(path)); err != nil {
			return nil, host.Mistakef("--read %s: there is no such file or folder", path)
		}
	}
	r.Progress(0, len(subjects))
	return Run(ctx, m, subjects, r.Options, r.Progress)
}

func (r Request) subjects() ([]Subject, error) {
	targets, given := r.Targets, len(r.Targets)+len(r.Command) > 0
	switch {
	case r.All && given:
		return nil, errors.New("--all takes no target and no command")
	case !r.All && !given && !r.NoSpawn:
		return nil, errors.New("name a target, give a command after --, or pass --all")
	case len(targets) > 1 && len(r.Command) > 0:
		return nil, errors.New("the arguments after -- go with one target only")
	case len(targets) == 0 && given:
		subject, err := ForCommand(r.Judge.Machine, r.Command)
		return []Subject{subject}, err
	case r.All:
		for _, entry := range r.Catalog.Entries() {
			targets = append(targets, entry.Name)
		}
	}
	var subjects []Subject
	for _, text := range lists.SortedSet(targets) {
		subject, err := r.subject(text)
		if err != nil {
			return nil, err
		}
		if len(r.Command) > 0 {
			subject.Args, subject.Missing = r.Command, nil
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

func (r Request) subject(text string) (Subject, error) {
	t, err := target.Parse(text)
	if err != nil {
		return Subject{}, err
	}
	if t.Kind == target.Catalog {
		entry, err := r.Catalog.Get(t.Name)
		return ForEntry(r.Judge.Machine, entry, r.Placeholders), err
	}
	subject := ForTarget(t)
	if entry, found := r.Catalog.ForPackage(string(t.Kind), t.Name); found && entry.Tools != nil {
		subject.CatalogTools = *entry.Tools
	}
	return subject, nil
}
