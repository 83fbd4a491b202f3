package edit_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/front/cli/clitest"
	"github.com/mcpvet/mcpvet/internal/start/upstream/upstreamtest"
)

// Each of 100 packages is out of date, and each reply takes 100 ms.
func BenchmarkUpdateCheck(b *testing.B) {
	for _, mix := range []struct{ npm, pypi, images int }{{100, 0, 0}, {0, 100, 0}, {60, 30, 10}, {0, 0, 100}} {
		b.Run(fmt.Sprintf("npm=%d,pypi=%d,images=%d", mix.npm, mix.pypi, mix.images), func(b *testing.B) {
			services := upstreamtest.New(b)
			m := services.Attach(hosttest.New(b))
			var lines []string
			for i := range mix.npm + mix.pypi + mix.images {
				name := fmt.Sprint("wren", i)
				publish(services, name, "1.0.0", "1.1.0")
				switch {
				case i < mix.npm:
					lines = append(lines, name+" npx "+name+"@1.0.0")
				case i < mix.npm+mix.pypi:
					lines = append(lines, name+" uvx "+name+"==1.0.0")
				default:
					services.OCI.Push(name + ":1.1.0")
					lines = append(lines, name+" docker run -i "+services.OCI.Host+"/"+name+":1.0.0")
				}
			}
			hosttest.Write(b, m, claudeFile, running(lines...))
			for _, fake := range []*upstreamtest.Fake{services.NPM.Fake, services.PyPI.Fake, services.OCI.Fake, services.OSV.Fake} {
				fake.Delay(100 * time.Millisecond)
			}
			for b.Loop() {
				clitest.Run(b, m, "update", "--check").Expect(b, 1, "100 out of date")
			}
		})
	}
}

// Each entry is unpinned, holds a secret, and has a variable in another client's spelling.
func BenchmarkFixEntries(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			entry := `"s%d": {"command": "npx", "args": ["quillfern-mcp", "%[1]d"], "env": {"A": "${env:A}", "WREN_TOKEN": "` + password() + `"}}`
			benchmarkFix(b, map[string]string{claudeFile: repeated(entry, count)}, []string{"A=1", "WREN_TOKEN=" + password()}, 3*count)
		})
	}
}

// Half of the entries are older copies of the others.
func BenchmarkFixDrift(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			at := func(version string) string {
				return repeated(`"s%d": {"command": "npx", "args": ["quillfern-mcp@`+version+`", "%[1]d"]}`, count/2)
			}
			benchmarkFix(b, map[string]string{claudeFile: at("0.9.0"), cursorFile: at("1.0.0")}, nil, count/2)
		})
	}
}

func BenchmarkFixVariables(b *testing.B) {
	for _, count := range []int{400, 4000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			entry := `"a": {"command": "npx", "args": ["quillfern-mcp@1.0.0"], "env": {` + repeated(`"V%d": "${env:V%[1]d}"`, count) + "}}"
			benchmarkFix(b, map[string]string{claudeFile: entry}, strings.Split(repeated("V%d=1", count), ",\n"), count)
		})
	}
}

func repeated(format string, count int) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, ",\n")
}

func benchmarkFix(b *testing.B, entries map[string]string, variables []string, fixes int) {
	says := fmt.Sprint("This fixes ", fixes, " findings")
	services := upstreamtest.New(b)
	publish(services, "quillfern-mcp", "1.0.0")
	m := services.Attach(hosttest.New(b))
	m.Environ = append(m.Environ, variables...)
	hosttest.Install(b, m, "npx")
	for b.Loop() {
		for file, text := range entries {
			hosttest.Write(b, m, file, `{"mcpServers": {`+text+"}}")
		}
		result := clitest.Run(b, m, "fix", "--yes")
		if result.Exit != 0 || !strings.Contains(strings.ReplaceAll(result.Stdout, ",", ""), says) {
			b.Fatalf("exit %d, and not %q: %s%.2000s", result.Exit, says, result.Stderr, result.Stdout)
		}
	}
}

func BenchmarkRestore(b *testing.B) {
	for _, count := range []int{500, 5000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			m := hosttest.New(b)
			hosttest.Write(b, m, cursorFile, `{"mcpServers": {`+repeated(`"s%d": {"command": "node", "args": ["%[1]d"]}`, count)+"}}")
			clitest.Run(b, m, "snapshot").Expect(b, 0)
			for b.Loop() {
				hosttest.Write(b, m, cursorFile, "{}")
				clitest.Run(b, m, "restore", "--yes").Expect(b, 0, fmt.Sprint("restore s", count-1))
			}
		})
	}
}

func BenchmarkSecretMove(b *testing.B) {
	for _, count := range []int{50, 200} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			entry := `"s%d": {"command": "npx", "args": ["quillfern-mcp@1.0.0"], "env": {"WREN_TOKEN": "` + password() + `%[1]d"}}`
			for b.Loop() {
				m := installed(b, claudeFile, `{"mcpServers": {`+repeated(entry, count)+"}}")
				clitest.Run(b, m, strings.Fields(moveAll)...).Expect(b, 0, fmt.Sprint("s", count-1, ": keep"))
			}
		})
	}
}

func BenchmarkRestoreFrom(b *testing.B) {
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			from := hosttest.New(b)
			hosttest.Write(b, from, cursorFile, `{"mcpServers": {`+repeated(`"s%d": {"command": "node", "args": ["%[1]d"]}`, count)+"}}")
			clitest.Run(b, from, "snapshot", "-o", "laptop.json").Expect(b, 0)
			for b.Loop() {
				m := hosttest.New(b)
				hosttest.Install(b, m, "node")
				clitest.Run(b, m, "restore", "--yes", "--from", hosttest.Path(from, "laptop.json")).Expect(b, 0, fmt.Sprint("add s", count-1))
			}
		})
	}
}
