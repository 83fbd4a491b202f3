package teams

import (
	"archive/zip"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

const exportedRecords = 250_000

// writeExport writes a zip like OSV's: a file a record, nine in ten of them malware, each with a long text.
func writeExport(b *testing.B, path, modified string) {
	file, err := os.Create(path)
	hosttest.Must(b, err)
	archive, details := zip.NewWriter(file), strings.Repeat("This text stands for an analyst's account of the package. ", 20)
	for i := range exportedRecords {
		id, versions := fmt.Sprint("MAL-2026-", i), `"versions":["1.0.0","1.0.1","99.9.9"],"ranges":[{"type":"SEMVER","events":[{"introduced":"0"}]}]`
		if i%10 == 0 {
			id, versions = fmt.Sprint("GHSA-2222-3333-", i), `"ranges":[{"type":"SEMVER","events":[{"introduced":"1.0.0"},{"fixed":"1.4.2"}]}]`
		}
		member, err := archive.Create(id + ".json")
		hosttest.Must(b, err)
		fmt.Fprintf(member, `{"id":%q,"modified":%q,"aliases":["GHSA-4444-5555-%d"],"summary":"Something is wrong in @invented/package-%[3]d (npm)","details":%q,`+
			`"affected":[{"package":{"ecosystem":"npm","name":"@invented/package-%[3]d"},%[5]s}]}`, id, modified, i, details, versions)
	}
	hosttest.Must(b, archive.Close())
	hosttest.Must(b, file.Close())
}

// BenchmarkAdvisories imports 250,000 records, then newer copies of them all, and compares scans with and without them.
func BenchmarkAdvisories(b *testing.B) {
	with, without := hosttest.New(b), hosttest.New(b)
	writeFleet(b, with)
	writeFleet(b, without)
	for i, name := range []string{"import", "import-again"} {
		b.Run(name, func(b *testing.B) {
			writeExport(b, hosttest.Path(with, "all.zip"), fmt.Sprintf("2026-0%d-01T00:00:00Z", i+1))
			var peak float64
			for b.Loop() {
				_, memory := measure(b, harness.Command(b, with, harness.Binary(), "advisories", "update", "--from", "all.zip"))
				peak = max(peak, memory)
			}
			b.ReportMetric(peak, "peak-MB")
		})
	}
	b.Run("scan", func(b *testing.B) {
		if text := run(b, with, "export"); !strings.Contains(text, fmt.Sprint(`"stored": `, exportedRecords)) {
			b.Fatal("the records are not stored")
		}
		scan := func(m host.Machine) time.Duration {
			cmd := harness.Command(b, m, harness.Binary(), "scan", "--fail-on=none")
			measure(b, cmd)
			return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
		var extra []time.Duration
		for b.Loop() {
			for range 200 {
				extra = append(extra, scan(with)-scan(without))
			}
		}
		slices.Sort(extra)
		b.ReportMetric(extra[len(extra)/2].Seconds()*1000, "median-extra-cpu-ms")
	})
}
