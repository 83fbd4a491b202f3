//go:build unix

package keychain

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheExitStatusOfSecurityIsPutInWords(t *testing.T) {
	for status, want := range map[string]string{"36": "security unlock-keychain", "51": "allow it", "128": "allow it", "1": "exit status 1"} {
		if err := explain(exec.Command("/bin/sh", "-c", "exit "+status).Run()); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", status, err, want)
		}
	}
}
