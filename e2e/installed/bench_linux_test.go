package installed_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// The aim is at most 0.6 times the time, and 0.7 times the memory, of npx with a warm cache and a registry on loopback.
// The two take turns, so that they meet the same load. Each figure is a median, and memory is that of the whole process tree.
func BenchmarkGuardedBesideNPX(b *testing.B) {
	for _, name := range []string{"server-memory", "server-everything"} {
		b.Run(name, func(b *testing.B) {
			w := newWorld(b)
			spec := w.republish(harness.NodeModules(b, "servers"), "@modelcontextprotocol/"+name, map[string]string{})
			plain := entryOf("npx -y " + spec)
			w.configure(entries{name: plain})
			w.measure(plain)
			w.mcpvet("guard --yes "+name, 0)
			if len(w.copies()) != 1 {
				b.Fatal(w.mcpvet("guard --yes "+name, 0))
			}
			const rounds = 9
			var times, sizes [2][]float64
			for range rounds {
				for side, e := range []entry{w.entry(name), plain} {
					ms, mb := w.measure(e)
					times[side], sizes[side] = append(times[side], ms), append(sizes[side], mb)
				}
			}
			median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[rounds/2] }
			b.ReportMetric(median(times[0])*1e6, "ns/op")
			b.ReportMetric(median(times[0])/median(times[1]), "x-npx-time")
			b.ReportMetric(median(sizes[0]), "MB")
			b.ReportMetric(median(sizes[0])/median(sizes[1]), "x-npx-memory")
		})
	}
}

func (w world) measure(e entry) (ms, mb float64) {
	began := time.Now()
	s := w.start(e)
	tools := s.listTools()
	took, resident := time.Since(began), residentKB(strconv.Itoa(s.cmd.Process.Pid))
	if stderr := s.end(); !strings.Contains(tools, "inputSchema") {
		w.Fatalf("%v: %s%s", e, tools, stderr)
	}
	return took.Seconds() * 1000, float64(resident) / 1024
}

func residentKB(pid string) (total int) {
	status, _ := os.ReadFile("/proc/" + pid + "/status")
	_, rest, _ := strings.Cut(string(status), "VmRSS:")
	_, _ = fmt.Sscan(rest, &total)
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	for _, path := range statuses {
		if text, _ := os.ReadFile(path); strings.Contains(string(text), "\nPPid:\t"+pid+"\n") {
			total += residentKB(filepath.Base(filepath.Dir(path)))
		}
	}
	return total
}

// republish puts an installed package and all that it needs into the registry, and gives its spec.
func (w world) republish(modules, name string, done map[string]string) string {
	dir := filepath.Join(modules, name)
	text, err := os.ReadFile(filepath.Join(dir, "package.json"))
	if err != nil {
		at := strings.LastIndex(filepath.Dir(modules), "node_modules")
		if at < 0 {
			return ""
		}
		return w.republish(modules[:at]+"node_modules", name, done)
	}
	if done[dir] != "" {
		return done[dir]
	}
	p := upstreamtest.Package{Name: name, Files: map[string]string{}}
	hosttest.Must(w, json.Unmarshal(text, &p.Manifest))
	p.Version, _ = p.Manifest["version"].(string)
	done[dir] = name + "@" + p.Version
	hosttest.Must(w, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if path == "node_modules" {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			var content []byte
			content, err = os.ReadFile(filepath.Join(dir, path))
			p.Files[path] = string(content)
		}
		return err
	}))
	w.NPM.Publish(p)
	for _, kind := range []string{"dependencies", "peerDependencies"} {
		needed, _ := p.Manifest[kind].(object)
		for dependency := range needed {
			w.republish(filepath.Join(dir, "node_modules"), dependency, done)
		}
	}
	return done[dir]
}
