// Package bridge_test puts mcpvet run --url between clients and hosted servers.
package bridge_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/mcpvet/mcpvet/e2e/harness"
)

func TestMain(m *testing.M) {
	harness.InterceptBrowser()
	if len(os.Args) == 4 && os.Args[1] == driverWord {
		if err := drive(os.Args[2], os.Args[3]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	harness.Main(m)
}
