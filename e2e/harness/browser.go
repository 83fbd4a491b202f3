package harness

import (
	"os"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/start/oauth/mock"
)

const browserWord = "as-browser"

// Browser is the variable that makes the test binary a browser whose person agrees at once.
func Browser() string {
	self, _ := os.Executable() // without it, no login ends
	return "BROWSER=" + launch.Join([]string{self, browserWord})
}

// InterceptBrowser follows a login page's redirects, never to return, if the process was started as that browser.
func InterceptBrowser() {
	if len(os.Args) == 3 && os.Args[1] == browserWord {
		mock.Browse(os.Args[2])
		os.Exit(0)
	}
}
