package harness

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// StartOAuthExample starts the TypeScript SDK's own OAuth server, which takes only tokens that were issued for it.
func StartOAuthExample(t testing.TB) (address string) {
	address = "http://localhost:3000/mcp"
	script := filepath.Join(NodeModules(t, "servers"), "@modelcontextprotocol/sdk/dist/esm/examples/server/simpleStreamableHttp.js")
	cmd := Command(t, hosttest.New(t), Need(t, "node", "apt-get install nodejs"), script, "--oauth", "--oauth-strict")
	cmd.Stderr = os.Stderr
	hosttest.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		response, err := http.Get(address)
		if err == nil {
			response.Body.Close()
			return address
		}
	}
	t.Fatal("the example does not listen")
	return ""
}
