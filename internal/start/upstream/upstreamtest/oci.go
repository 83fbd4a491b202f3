package upstreamtest

import (
	"io"
	"log"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
)

// OCI is go-containerregistry's own registry, a real implementation, behind an anonymous token as public ones are.
type OCI struct {
	*Fake
	// Host starts the name of each of its images.
	Host string
}

func newOCI(t testing.TB) *OCI {
	o := &OCI{Fake: NewFake(t)}
	o.Host = strings.TrimPrefix(o.URL, "http://")
	images := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	o.routes.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) { reply(w, http.StatusOK, object{"token": "anonymous"}) })
	o.routes.HandleFunc("/v2/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer anonymous" {
			Status(http.StatusUnauthorized, "WWW-Authenticate", `Bearer realm="`+o.URL+`/token",service="test"`)(w, r)
			return
		}
		images.ServeHTTP(w, r)
	})
	return o
}

// Push stores a new random index of two images under repository:tag, and returns the index's digest.
func (o *OCI) Push(image string) string { return o.PushBuilt(image, longAgo) }

// PushBuilt is Push for images that were built at that time.
func (o *OCI) PushBuilt(image string, built time.Time) string {
	reference, err := name.ParseReference(o.Host + "/" + image)
	hosttest.Must(o.t, err)
	var index v1.ImageIndex = empty.Index
	for range 2 {
		one, err := random.Image(64, 1)
		hosttest.Must(o.t, err)
		one, err = mutate.CreatedAt(one, v1.Time{Time: built})
		hosttest.Must(o.t, err)
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: one})
	}
	hosttest.Must(o.t, remote.WriteIndex(reference, index))
	digest, err := index.Digest()
	hosttest.Must(o.t, err)
	return digest.String()
}
