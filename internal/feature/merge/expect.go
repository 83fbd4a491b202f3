package merge

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/lists"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// A roster is the expected machines, by their names in lower case, as host names ignore case.
type roster struct {
	listed map[string]bool
	// within has each name under its shorter forms: pc.eu.example under pc and pc.eu.
	within map[string][]string
}

// shorterForms gives a host's name without one part of its domain, without two, and so on. An address has none.
func shorterForms(name string) (forms []string) {
	if strings.Trim(name, "0123456789.") == "" {
		return nil
	}
	for at := strings.LastIndexByte(name, '.'); at > 0; at = strings.LastIndexByte(name[:at], '.') {
		forms = append(forms, name[:at])
	}
	return forms
}

// find gives the listed name that a report's label stands for, with or without a domain. Where it could be either of two
// machines it gives "", so that neither is taken to have reported.
func (r roster) find(label string) string {
	if r.listed[label] {
		return label
	}
	fitting := slices.DeleteFunc(shorterForms(label), func(name string) bool { return !r.listed[name] })
	fitting = append(fitting, r.within[label]...)
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

// expect finds the machines with no scan since a time.
func expect(machines []string, scans []*machineScan, oldest time.Time) *report.Expected {
	alike := lists.GroupBy(machines, strings.ToLower)
	all := roster{listed: map[string]bool{}, within: map[string][]string{}}
	for _, spellings := range alike {
		name := strings.ToLower(spellings[0])
		all.listed[name] = true
		for _, form := range shorterForms(name) {
			all.within[form] = append(all.within[form], name)
		}
	}
	result := &report.Expected{Machines: len(alike), Silent: []report.Silent{}, Unlisted: []string{}}
	last := map[string]*time.Time{}
	for _, s := range scans {
		label := strings.ToLower(s.origin.Machine)
		name := cmp.Or(all.find(label), label)
		if !all.listed[name] && last[name] == nil {
			result.Unlisted = append(result.Unlisted, s.origin.Machine)
		}
		if last[name] == nil || s.origin.GeneratedAt.After(*last[name]) {
			last[name] = &s.origin.GeneratedAt
		}
	}
	for _, spellings := range alike {
		if at := last[strings.ToLower(spellings[0])]; at == nil || at.Before(oldest) {
			result.Silent = append(result.Silent, report.Silent{Machine: spellings[0], LastScan: at})
		}
	}
	slices.SortFunc(result.Silent, func(a, b report.Silent) int { return strings.Compare(a.Machine, b.Machine) })
	return result
}
