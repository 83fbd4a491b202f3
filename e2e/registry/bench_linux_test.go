package registry

import (
	"archive/tar"
	"compress/gzip"
	"crypto/rand"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	fake "github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// BenchmarkVerify100 puts 100 small signed packages, and OSV, behind 100 ms of latency.
func BenchmarkVerify100(b *testing.B) {
	services, args := fake.New(b), []string{"verify", "--json"}
	services.NPM.Sign()
	for i := range 100 {
		services.NPM.Publish(fake.Package{Name: fmt.Sprint("p", i), Version: "1.0.0"})
		args = append(args, fmt.Sprint("npm:p", i))
	}
	services.NPM.Delay(100 * time.Millisecond)
	services.OSV.Delay(100 * time.Millisecond)
	for b.Loop() {
		run := harness.Run(b, services.Attach(hosttest.New(b)), args...)
		if run.Exit != 0 || strings.Count(run.Stdout, "matches the registry's hash") != 100 {
			b.Fatalf("got %+v", run)
		}
	}
	b.ReportMetric(float64(len(services.OSV.Requests("querybatch")))/float64(b.N), "OSV-batches/op")
}

// BenchmarkVerify200MB reports the peak memory of the whole process while it hashes a 200 MB tarball.
func BenchmarkVerify200MB(b *testing.B) {
	services := fake.New(b)
	m := services.Attach(hosttest.New(b))
	path := hosttest.Path(m, "big.tgz")
	services.NPM.Publish(fake.Package{Name: "big", Version: "1.0.0", Dist: map[string]any{"integrity": writeTarball(b, path, 200e6)}})
	services.NPM.Fail(".tgz", fake.Always, func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, path) })
	var peak int64
	for b.Loop() {
		cmd := harness.Command(b, m, harness.Binary(), "verify", "--json", "npm:big")
		if run := harness.Finish(b, cmd); run.Exit != 0 || !strings.Contains(run.Stdout, "matches the registry's hash") {
			b.Fatalf("got %+v", run)
		}
		peak = max(peak, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(float64(peak)*1024/1e6, "peak-MB")
}

// writeTarball packs that many random bytes, and returns the tarball's integrity.
func writeTarball(b *testing.B, path string, size int64) string {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	sum := sha512.New()
	compressed, _ := gzip.NewWriterLevel(io.MultiWriter(file, sum), gzip.BestSpeed)
	archive := tar.NewWriter(compressed)
	add := func(name string, content io.Reader, size int64) error {
		errHeader := archive.WriteHeader(&tar.Header{Name: name, Size: size})
		_, errContent := io.CopyN(archive, content, size)
		return errors.Join(errHeader, errContent)
	}
	err = errors.Join(add("package/blob", rand.Reader, size), add("package/package.json", strings.NewReader("{}"), 2),
		archive.Close(), compressed.Close(), file.Close())
	if err != nil {
		b.Fatal(err)
	}
	return "sha512-" + base64.StdEncoding.EncodeToString(sum.Sum(nil))
}
