package upstream

import (
	"crypto/x509"
	"io"
	"os"
	"sync"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// RootVariables name files of further certificate authorities. Go reads the first itself, but not on macOS or Windows,
// and clients that run on Node read the second.
func RootVariables() []string { return []string{"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"} }

const largestRoots = 16 << 20

// Roots gives on first use the system's authorities and those of RootVariables, or nil where none is set.
func Roots(m host.Machine) func() *x509.CertPool {
	return sync.OnceValue(func() (roots *x509.CertPool) {
		for _, name := range RootVariables() {
			// As for Node, a file that cannot be read adds nothing.
			text, err := readRoots(m.Getenv(name))
			if err != nil {
				continue
			}
			if roots == nil {
				roots = systemRoots()
			}
			roots.AppendCertsFromPEM(text)
		}
		return roots
	})
}

func readRoots(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, largestRoots))
}

func systemRoots() *x509.CertPool {
	roots, err := x509.SystemCertPool()
	if err != nil {
		return x509.NewCertPool()
	}
	return roots
}
