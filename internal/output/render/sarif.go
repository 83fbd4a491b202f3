package render

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/judge/rule"
	"github.com/mcpvet/mcpvet/internal/output/report"
)

// GitHub refuses an upload past any of these.
const (
	sarifResults     = 25_000
	sarifPackedBytes = 10_000_000
	sarifText        = 1024
	sarifRelated     = 100
)

// sarifFingerprint is our own key. GitHub's upload action fills in primaryLocationLineHash, and warns of any other value.
const sarifFingerprint = "mcpvetFingerprint/v1"

// sarifGrades gives each severity its level in SARIF, and the score by which GitHub ranks it.
var sarifGrades = [...]struct{ level, score string }{
	report.Info: {"note", "0.1"}, report.Low: {"note", "2.0"}, report.Medium: {"warning", "5.5"},
	report.High: {"error", "8.0"}, report.Critical: {"error", "9.5"},
}

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Automation  map[string]string `json:"automationDetails,omitempty"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
	Properties  sarifProperties   `json:"properties"`
}

type sarifProperties struct {
	Hidden report.Hidden `json:"hidden"`
	report.Answers
}

type sarifInvocation struct {
	Successful    bool                `json:"executionSuccessful"`
	Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
}

type sarifNotification struct {
	Message sarifMessage `json:"message"`
}

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifRule struct {
	ID            string            `json:"id"`
	Short         sarifMessage      `json:"shortDescription"`
	Full          sarifMessage      `json:"fullDescription"`
	Help          sarifMessage      `json:"help"`
	Configuration map[string]string `json:"defaultConfiguration"`
	Properties    map[string]any    `json:"properties"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        string            `json:"level"`
	Message      sarifMessage      `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	Baseline     string            `json:"baselineState,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	ID       int `json:"id,omitempty"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
	Message *sarifMessage `json:"message,omitempty"`
}

type sarifRegion struct {
	StartLine   report.Place `json:"startLine"`
	StartColumn report.Place `json:"startColumn"`
	EndLine     report.Place `json:"endLine"`
	EndColumn   report.Place `json:"endColumn"`
}

// WriteSARIF writes SARIF 2.1.0. Where GitHub's limits leave no room for every finding, the mildest go, and the log says so.
func WriteSARIF(w io.Writer, r *report.Report, v View) error {
	for count := min(len(r.Findings), sarifResults); ; {
		text, err := secret.PrintableJSON(v.sarif(r, count), "  ")
		if err != nil {
			return err
		}
		size := len(text)
		if size > sarifPackedBytes {
			size = packedSize(text)
		}
		if size <= sarifPackedBytes || count == 0 {
			_, err := w.Write(text)
			return err
		}
		count = int(0.95 * float64(count) * sarifPackedBytes / float64(size))
	}
}

func packedSize(data []byte) int {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid, and a buffer never fails
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed.Len()
}

func (v View) sarif(r *report.Report, count int) sarifLog {
	run := sarifRun{
		ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, 0, count),
		Invocations: []sarifInvocation{{Successful: true}}, Properties: sarifProperties{r.Hidden, r.Answers},
	}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "mcpvet", r.Version, []sarifRule{}
	if r.Machine != "" {
		run.Automation = map[string]string{"id": "mcpvet/" + url.PathEscape(string(r.Machine)) + "/"}
	}
	notify := func(text string) {
		run.Invocations[0].Notifications = append(run.Invocations[0].Notifications, sarifNotification{sarifPlain(text)})
	}
	if left := len(r.Findings) - count; left > 0 {
		notify(fmt.Sprintf("The %d mildest findings are left out, to stay within GitHub's limits. --json has them all.", left))
	}
	for _, line := range append(answers(r), v.leftOut(r)) {
		if line != "" {
			notify(sentence(line))
		}
	}
	states := map[[3]string]string{}
	for _, d := range differences(r) {
		if d.Kind == report.FindingFound {
			states[[3]string{d.Machine, string(d.File), d.Fingerprint}] = "new"
		}
	}
	index := map[string]int{}
	for _, f := range r.Findings[:count] {
		manual := cmp.Or(rule.ByID(f.Rule), &rule.Rule{Severity: f.Severity})
		// GitHub takes the severity from the rule, so each severity needs a rule of its own.
		id := clip(f.Rule, 200)
		if f.Severity != manual.Severity {
			id += "/" + f.Severity.String()
		}
		if _, listed := index[id]; !listed {
			index[id], driver.Rules = len(driver.Rules), append(driver.Rules, newSARIFRule(id, manual, f.Severity))
		}
		result := v.sarifResult(r, f, id, index[id])
		if r.Since != nil {
			result.Baseline = cmp.Or(states[[3]string{f.Machine, string(f.File), f.Fingerprint}], "unchanged")
		}
		run.Results = append(run.Results, result)
	}
	return sarifLog{Schema: "https://json.schemastore.org/sarif-2.1.0.json", Version: "2.1.0", Runs: []sarifRun{run}}
}

func newSARIFRule(id string, manual *rule.Rule, severity report.Severity) sarifRule {
	text := func(words ...string) sarifMessage {
		return sarifMessage{clip(cmp.Or(strings.TrimSpace(strings.Join(words, " ")), id), sarifText)}
	}
	short := id
	if manual.Summary != "" {
		short = manual.ID + ": " + manual.Summary
	}
	return sarifRule{
		ID: id, Short: text(short), Full: text(manual.Fires), Help: text(manual.Why, manual.Advice),
		Configuration: map[string]string{"level": sarifGrades[severity].level},
		Properties:    map[string]any{"security-severity": sarifGrades[severity].score, "tags": []string{"security", "mcp"}},
	}
}

func (v View) sarifResult(r *report.Report, f report.Finding, id string, index int) sarifResult {
	message, fingerprint := clip(explained(f), sarifText)+". Remedy: "+clip(f.Remedy, sarifText), cmp.Or(f.Fingerprint, id)
	if f.Server != "" {
		message = clip(string(f.Server), sarifText) + ": " + message
	}
	if r.IsMerged() {
		message, fingerprint = "On "+who(f.Machine, f.User)+", "+message, fingerprint+":"+f.Machine
	} else if f.User != "" {
		message = "For " + f.User + ", " + message
	}
	result := sarifResult{
		RuleID: id, RuleIndex: index, Level: sarifGrades[f.Severity].level, Message: sarifPlain(message),
		Locations:    []sarifLocation{v.sarifLocation(r, string(f.File), f.Line, f.Column)},
		Fingerprints: map[string]string{sarifFingerprint: fingerprint},
	}
	for i, related := range f.Related[:min(len(f.Related), sarifRelated)] {
		location := v.sarifLocation(r, related.File, related.Line, 0)
		label := sarifPlain(clip(related.Server+" in "+related.Client, sarifText))
		location.ID, location.Message = i+1, &label
		result.Related = append(result.Related, location)
	}
	return result
}

// sarifPlain escapes the brackets with which SARIF's plain text makes a link.
func sarifPlain(text string) sarifMessage {
	return sarifMessage{sarifEscaper.Replace(secret.Printable(text))}
}

var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)

func (v View) sarifLocation(r *report.Report, file string, line, column report.Place) sarifLocation {
	var location sarifLocation
	line, column = max(line, 1), max(column, 1)
	location.Physical.Region = sarifRegion{line, column, line, column + 1}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(host.Slashed(file), "/")}
	if _, inProject := host.WithinPortable(string(r.Project), file); inProject {
		rest, _ := host.WithinPortable(cmp.Or(v.Root, string(r.Project)), file)
		address = url.URL{Path: rest}
	}
	location.Physical.Artifact.URI = address.String()
	return location
}

// clip shortens text to at most that many characters.
func clip(text string, most int) string {
	if len(text) > most {
		if characters := []rune(text); len(characters) > most {
			return string(characters[:most-1]) + "…"
		}
	}
	return text
}
