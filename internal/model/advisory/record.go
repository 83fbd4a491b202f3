package advisory

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	cvss31 "github.com/pandatix/go-cvss/31"
	cvss40 "github.com/pandatix/go-cvss/40"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// osvPages is linked to, and never contacted.
const osvPages = "https://osv.dev/vulnerability/"

const (
	longestName    = 256
	longestSummary = 200
)

// Record is an advisory in OSV's format: https://ossf.github.io/osv-schema/
type Record struct {
	ID         string     `json:"id"`
	Aliases    []string   `json:"aliases"`
	Summary    string     `json:"summary"`
	Details    string     `json:"details"`
	Published  string     `json:"published"`
	Modified   string     `json:"modified"`
	Withdrawn  string     `json:"withdrawn"`
	Scores     []score    `json:"severity"`
	Affected   []Affected `json:"affected"`
	References []struct {
		Type string `json:"type"`
		URL  string `json:"url"`
	} `json:"references"`
	Specific specific `json:"database_specific"`
}

// score holds a CVSS vector, not a number.
type score struct {
	Vector string `json:"score"`
}

// specific is each database's own, so its members may be of any type.
type specific struct {
	Severity any `json:"severity"`
	CWEs     any `json:"cwe_ids"`
}

// Affected is some of the affected versions of one package.
type Affected struct {
	Package  RecordPackage `json:"package"`
	Versions []string      `json:"versions"`
	Ranges   []events      `json:"ranges"`
	Scores   []score       `json:"severity"`
	Specific specific      `json:"database_specific"`
}

// RecordPackage names a package as OSV does.
type RecordPackage struct {
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
}

// OSVPackage spells a package for OSV.
func OSVPackage(ecosystem, name string) RecordPackage {
	name = launch.CanonicalName(ecosystem, name)
	if ecosystem == launch.PyPI {
		ecosystem = "PyPI"
	}
	return RecordPackage{ecosystem, name}
}

// IsPublic reports whether an id is of one of the databases that OSV gathers for npm and PyPI, and not a company's own.
func IsPublic(id string) bool {
	database, _, _ := strings.Cut(id, "-")
	return slices.Contains([]string{"MAL", "GHSA", "PYSEC", "CVE", "OSV", "GSD"}, database)
}

// IsExported reports whether an id is of any database in OSV's whole export, whichever ecosystem that covers.
func IsExported(id string) bool {
	const others = " ALBA ALEA ALPINE ALSA ASB AZL BELL BIT CGA CLEANSTART CURL DEBIAN DHI DLA DRUPAL DSA DTSA ECHO EEF ELA FBSD FreeBSD GO " +
		"HSEC JLSEC KUBE LBSEC LSN MGASA MINI OESA openSUSE OSEC PHSA PSF PUB RHBA RHEA RHSA RLSA ROOT RSEC RUSTSEC RXSA SUSE UBUNTU USN UVI V8 "
	database, _, _ := strings.Cut(id, "-")
	return IsPublic(id) || strings.Contains(others, " "+database+" ")
}

// Malware reports whether the record is a report of malware: by any of its ids, or as "embedded malicious code".
func (r Record) Malware() bool {
	weaknesses, _ := r.Specific.CWEs.([]any)
	isMalware := func(id string) bool { return strings.HasPrefix(id, "MAL-") }
	return isMalware(r.ID) || slices.ContainsFunc(r.Aliases, isMalware) || slices.ContainsFunc(weaknesses, func(id any) bool { return id == "CWE-506" })
}

// Quarantine is a record of our own for a project that PyPI holds back as suspected malware, or else its withdrawal.
func Quarantine(project string, now time.Time, isInForce bool) Record {
	pkg := OSVPackage(launch.PyPI, project)
	r := Record{
		ID: "PYPI-QUARANTINE-" + pkg.Name, Summary: "PyPI suspects it of being malware", Modified: now.Format(time.RFC3339Nano),
		Affected: []Affected{{Package: pkg, Ranges: []events{{Events: []event{{Introduced: "0"}}}}}}, Specific: specific{CWEs: []any{"CWE-506"}},
	}
	if !isInForce {
		r.Withdrawn = r.Modified
	}
	return r
}

// Check says why this is no record that can be told from others and dated.
func (r Record) Check() error {
	switch {
	case r.ID == "":
		return errors.New(`it has no "id", so it is no OSV record`)
	case !isName(r.ID):
		return fmt.Errorf("its id has a space or a control character, or is over %d bytes", longestName)
	}
	for _, date := range [][2]string{{"modified", r.Modified}, {"withdrawn", r.Withdrawn}} {
		if _, err := time.Parse(time.RFC3339, date[1]); date[1] != "" && err != nil {
			return fmt.Errorf("%s: %q is no time like 2026-01-31T12:00:00Z", r.ID, date[0])
		}
	}
	return nil
}

func isName(text string) bool {
	return text != "" && len(text) <= longestName && !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
}

// changed is when the record was last changed. One with no date is older than any other.
func (r Record) changed() time.Time {
	date, _ := time.Parse(time.RFC3339, cmp.Or(r.Modified, r.Withdrawn, r.Published))
	return date.UTC()
}

// Confirmed returns the record so that it affects a version which OSV has matched to it. OSV also knows which releases
// lie in a range of commits, and the record itself may not have been read.
func (r Record) Confirmed(ecosystem, name, version string) Record {
	advisories, _ := r.advisories()
	isAgainst := func(a Advisory) bool {
		return keyOf(a.Ecosystem, a.Package) == keyOf(ecosystem, name) && a.Affects(version)
	}
	if !slices.ContainsFunc(advisories, isAgainst) {
		r.Affected = append(slices.Clip(r.Affected), Affected{Package: OSVPackage(ecosystem, name), Versions: []string{version}})
	}
	return r
}

// advisories gives one for each npm package, PyPI project and image. With an error, they are the best reading of a
// record that is unclear.
func (r Record) advisories() (all []Advisory, unclear error) {
	if len(r.Affected) == 0 {
		return nil, errors.New(`it has no "affected" package`)
	}
	for _, affected := range r.Affected {
		ecosystem, err := affected.Package.ecosystem()
		if ecosystem == "" {
			unclear = cmp.Or(err, unclear)
			continue
		}
		name := launch.CanonicalName(ecosystem, affected.Package.Name)
		if !isName(name) {
			unclear = errors.New("a package has no name, or one that no registry allows")
			continue
		}
		at := slices.IndexFunc(all, func(a Advisory) bool { return a.Ecosystem == ecosystem && a.Package == name })
		if at < 0 {
			at, all = len(all), append(all, Advisory{
				Ecosystem: ecosystem, Package: name, Malicious: r.Malware(), IDs: append([]string{r.ID}, r.Aliases...),
				Severity: r.severity(affected), Summary: r.headline(), URL: r.link(),
			})
		}
		unclear = cmp.Or(all[at].add(affected), unclear)
	}
	for i := range all {
		all[i].Hijacked = all[i].Malicious && !all[i].IsOpen()
	}
	return all, unclear
}

func (a *Advisory) add(affected Affected) (unclear error) {
	for _, r := range affected.Ranges {
		spans, err := r.spans(a.Ecosystem)
		// The list says the same, and more surely than a range that cannot be ordered.
		if err == nil || len(affected.Versions) == 0 {
			a.Spans, unclear = append(a.Spans, spans...), cmp.Or(unclear, err)
		}
	}
	if len(affected.Versions)+len(affected.Ranges) == 0 {
		unclear = errors.New(a.Package + ` has neither "versions" nor "ranges"`)
		if a.Malicious {
			a.Spans = append(a.Spans, Span{})
		}
	}
	for _, version := range affected.Versions {
		// PyPI's records also list every release inside their ranges.
		if a.Malicious || !slices.ContainsFunc(a.Spans, func(s Span) bool { return s.holds(a.Ecosystem, version) }) {
			a.Versions = append(a.Versions, version)
		}
	}
	return unclear
}

// headline is the summary or, as PyPI's own records have none, the first line of the details.
func (r Record) headline() string {
	line, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(r.Summary, r.Details)), "\n")
	if letters := []rune(line); len(letters) > longestSummary {
		// A secret that is cut in two would no longer be masked.
		line = string(letters[:longestSummary])
		return line[:strings.LastIndexByte(line, ' ')+1] + "…"
	}
	return strings.TrimSpace(line)
}

// link is the record's page, for people. A company's own has none but those that it names.
func (r Record) link() (page string) {
	if IsPublic(r.ID) {
		return osvPages + url.PathEscape(r.ID)
	}
	for _, reference := range slices.Backward(r.References) {
		if isName(reference.URL) && strings.HasPrefix(reference.URL, "https://") && (page == "" || reference.Type == "ADVISORY") {
			page = reference.URL
		}
	}
	return page
}

// severity prefers a database's own label to the worst of the CVSS 3 and 4 vectors.
func (r Record) severity(affected Affected) string {
	if r.Malware() {
		return "critical"
	}
	for _, given := range []any{r.Specific.Severity, affected.Specific.Severity} {
		label, _ := given.(string)
		switch label = strings.ToLower(label); label {
		case "critical", "high", "medium", "low":
			return label
		case "moderate":
			return "medium"
		}
	}
	worst := 0.0
	for _, s := range slices.Concat(r.Scores, affected.Scores) {
		// A 3.0 vector has the same base metrics as 3.1. There is no severity below low, which starts at 0.1.
		if vector, err := cvss31.ParseVector(strings.Replace(s.Vector, "CVSS:3.0/", "CVSS:3.1/", 1)); err == nil {
			worst = max(worst, vector.BaseScore(), 0.1)
		}
		if vector, err := cvss40.ParseVector(s.Vector); err == nil {
			worst = max(worst, vector.Score(), 0.1)
		}
	}
	if worst == 0 {
		return ""
	}
	rating, _ := cvss31.Rating(worst) // both versions share one scale
	return strings.ToLower(rating)
}
