package guard

import (
	"encoding/base64"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/secret"
	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/keychain"
)

func TestStderrIsMaskedInTheLogAndForTheClient(t *testing.T) {
	const long, short = `grüße "heron"/marsh 77`, "otter"
	forms := []string{long, strconv.QuoteToASCII(long), url.QueryEscape(long), base64.StdEncoding.EncodeToString([]byte(long)), short}
	m := hosttest.New(t)
	var passed strings.Builder
	w := newWitness(m, "wren", &passed)
	stored := []secret.Value{secret.NewValue(long), secret.NewValue(short)}
	w.masker = secretsOf(keychain.Launch{Values: stored}).Masker().WithStored(stored...)
	stderr := newServerStderr(w)
	for _, c := range []byte("saw " + strings.Join(forms, " there\nsaw ") + " there\n") {
		_, _ = stderr.Write([]byte{c})
	}
	_, _ = stderr.Write([]byte(strings.Repeat(" ", longestStderrLine-15) + long + "\nthe end"))
	stderr.Close()
	w.close()
	<-w.flushed
	logged, _ := os.ReadFile(runlog.Path(m))
	for _, text := range []string{passed.String(), string(logged)} {
		if strings.Count(text, secret.Hidden) != len(forms) || strings.Contains(text, "heron") || strings.Contains(text, short) || !strings.Contains(text, "the end") {
			t.Errorf("got %s", strings.Join(strings.Fields(text), " "))
		}
	}
}

func TestTalkativeServerDoesNotFillTheLog(t *testing.T) {
	m := hosttest.New(t)
	var passed strings.Builder
	w := newWitness(m, "wren", &passed)
	stderr := newServerStderr(w)
	_, _ = stderr.Write([]byte(strings.Repeat("tick\n", 1000) + "fatal\n"))
	w.close()
	<-w.flushed
	records, _ := runlog.Read(m)
	if len(records) > 250 || strings.Count(passed.String(), "tick") != 1000 || !strings.HasSuffix(stderr.lastWords(), "tick\nfatal") {
		t.Errorf("%d records, and last %q", len(records), stderr.lastWords())
	}
}
