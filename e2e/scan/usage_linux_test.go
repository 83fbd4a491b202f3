package scan

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/e2e/harness"
	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/tty"
)

func TestUsageStartsNothingAndWritesNothing(t *testing.T) {
	m := hosttest.New(t)
	calls := writeTranscripts(t, m, 0, 1)
	database := hosttest.Write(t, m, "~/.local/share/opencode/opencode.db", "")
	// All of it stays in the write-ahead log, as while opencode runs.
	hosttest.Must(t, harness.Command(t, m, harness.Need(t, "sqlite3", "apt-get install sqlite3"), "-init", os.DevNull, database, ".dbconfig no_ckpt_on_close on", `pragma journal_mode=wal;
		create table session(id, directory); create table part(session_id, time_created, data); insert into session values('s', '/work');
		insert into part values('s', 1798000000000, '{"type":"tool","tool":"wren_sing","callID":"c"}');`).Run())
	hosttest.Must(t, os.Remove(database+"-shm"))
	expectInert(t, m, tty.Count(calls+1, "call"), "opencode.db-wal", "usage", "--verbose")
	expectInert(t, m, "Use beside cost", "opencode.db-wal", "export", "--html")
}

// writeTranscripts adds sessions of about 1 MB in Claude Code's shape, and counts their calls of servers. A turn is a
// text, a call and a result of up to 16 kB of this project's source; one call in four is a server's.
func writeTranscripts(t testing.TB, m host.Machine, first, sessions int) (calls int) {
	hosttest.Write(t, m, "~/.claude.json", `{"mcpServers": {"s0": {"command": "s0"}, "s1": {"command": "s1"}, "s2": {"command": "s2"}}}`)
	texts := sourceTexts(t)
	random := rand.New(rand.NewPCG(uint64(first), 1))
	for session := first; session < first+sessions; session++ {
		id := fmt.Sprintf("%08x-0000-4000-8000-000000000000", session)
		file, err := os.Create(hosttest.Write(t, m, fmt.Sprintf("~/.claude/projects/-work-p%d/%s.jsonl", session%20, id), ""))
		hosttest.Must(t, err)
		out, size := bufio.NewWriterSize(file, 1<<16), 0
		at := time.Date(2026, 12, 1, 0, session, 0, 0, time.UTC)
		row := func(role, content string) {
			at = at.Add(time.Second)
			usage := ""
			if role == "assistant" {
				usage = fmt.Sprintf(`,"id":"msg_%024x","model":"claude-sonnet-4-5","stop_reason":"tool_use","usage":{"input_tokens":4,"cache_creation_input_tokens":310,`+
					`"cache_read_input_tokens":20400,"output_tokens":90,"server_tool_use":{"web_search_requests":0},"service_tier":"standard"}`, random.Uint64())
			}
			n, _ := fmt.Fprintf(out, `{"parentUuid":"%s","isSidechain":false,"message":{"role":"%s","content":[%s]%s},"requestId":"req_%024x","type":"%[2]s","uuid":"%036[5]x",`+
				`"timestamp":"%s","userType":"external","cwd":"/work/p%d","sessionId":"%[1]s","version":"2.1.0","gitBranch":"main"}`+"\n",
				id, role, content, usage, random.Uint64(), at.Format("2006-01-02T15:04:05.000Z"), session%20)
			size += n
		}
		for turn := 0; size < 1e6; turn++ {
			name, call := "Read", fmt.Sprintf("toolu_%024x", random.Uint64())
			if turn%4 == 0 {
				name = fmt.Sprintf("mcp__s%d__tool_%d", random.IntN(3), random.IntN(20))
				calls++
			}
			row("assistant", `{"type":"text","text":"I will look at the next file, and then change what calls it."}`)
			row("assistant", fmt.Sprintf(`{"type":"tool_use","id":"%s","name":"%s","input":{"path":"/work/notes.txt"}}`, call, name))
			row("user", fmt.Sprintf(`{"type":"tool_result","tool_use_id":"%s","content":[{"type":"text","text":%s}]}`, call, texts[random.IntN(len(texts))]))
		}
		hosttest.Must(t, out.Flush())
		hosttest.Must(t, file.Close())
	}
	return calls
}

func sourceTexts(t testing.TB) (texts [][]byte) {
	hosttest.Must(t, filepath.WalkDir(filepath.Join(hosttest.Repository(t), "internal/model"), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") {
			return err
		}
		source, err := os.ReadFile(path)
		text, _ := json.Marshal(string(source[:min(len(source), 16_000)]))
		texts = append(texts, text)
		return err
	}))
	return texts
}

// ccusage adds up tokens from the same files, and counts no calls.
func BenchmarkUsageBesideCatAndCcusage(b *testing.B) {
	ccusage := filepath.Join(harness.NodeModules(b, "extra-usage"), ".bin/ccusage")
	m := hosttest.New(b)
	m.Environ = append(m.Environ, "PATH=/usr/bin:/bin:"+filepath.Dir(harness.Need(b, "node", "install Node")))
	written, calls := 0, 0
	for _, megabytes := range []int{100, 1000} {
		calls += writeTranscripts(b, m, written, megabytes-written)
		written = megabytes
		prefix := fmt.Sprintf("%dMB-", megabytes)
		cat := measure(b, m, 3, "", "/bin/sh", "-c", `cat "$0"/.claude/projects/*/*.jsonl > /dev/null`, m.Home)
		ours := measure(b, m, 3, tty.Count(calls, "call"), harness.ReleaseBinary(), "usage")
		theirs := measure(b, m, 1, "totalTokens", ccusage, "claude", "daily", "--offline", "--json")
		ours.report(b, prefix)
		theirs.report(b, prefix+"ccusage-")
		b.ReportMetric(cat.cpu.Seconds()*1000, prefix+"cat-cpu-ms")
		b.ReportMetric(ours.cpu.Seconds()/cat.cpu.Seconds(), prefix+"x-cat")
	}
}
