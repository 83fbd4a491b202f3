package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
)

const imageRegistry = "the image's registry"

// OCI is the client of image registries. It signs in nowhere, so it sees public images only.
type OCI struct {
	policy *policy
	// hosts maps a host to its *service, so that one registry's limit does not hold back another.
	hosts sync.Map
}

// Digest gives the top-level digest of image:tag or image@digest, which is the one to pin as it fits every CPU type.
// It asks with HEAD, which Docker Hub does not count as a pull.
func (o *OCI) Digest(ctx context.Context, image string) (string, error) {
	reference, err := name.ParseReference(image)
	if err != nil {
		return "", errors.New("that is not an image's name")
	}
	via := &ociTransport{OCI: o}
	head, err := remote.Head(reference, via.options(ctx)...)
	if err == nil {
		return head.Digest.String(), nil
	}
	if err = via.explain(err); errors.Is(err, errBadManifest) {
		// Some registries leave the digest out of their headers.
		return o.HashManifest(ctx, image)
	}
	return "", err
}

// HashManifest is like Digest, but downloads the manifest and hashes it rather than take the registry's word.
func (o *OCI) HashManifest(ctx context.Context, image string) (string, error) {
	reference, err := name.ParseReference(image)
	if err != nil {
		return "", errors.New("that is not an image's name")
	}
	via := &ociTransport{OCI: o}
	manifest, err := remote.Get(reference, via.options(ctx)...)
	if err != nil {
		return "", via.explain(err)
	}
	return manifest.Digest.String(), nil
}

var errBadManifest = fmt.Errorf("%s sent no valid token or manifest", imageRegistry)

// ociTransport carries the requests of one look-up under our policy, in place of the library's own retries.
type ociTransport struct {
	*OCI
	mu sync.Mutex
	// failure is why the latest request failed, as the library keeps only the text of some errors.
	failure error
}

func (t *ociTransport) options(ctx context.Context) []remote.Option {
	return []remote.Option{
		remote.WithContext(ctx),
		remote.WithTransport(t),
		remote.WithRetryPredicate(func(error) bool { return false }),
		remote.WithRetryStatusCodes(),
	}
}

func (t *ociTransport) RoundTrip(out *http.Request) (whole *http.Response, err error) {
	// The registry names the host that hands out tokens, and the library would speak plain HTTP on private networks.
	if out.URL.Scheme != "https" && !isLoopback(out.URL.Hostname()) {
		return nil, &NetworkError{Service: imageRegistry, Cause: "it asks for plain HTTP"}
	}
	r := request{method: out.Method, url: out.URL.String(), limit: 16 << 20, header: map[string]string{}}
	for header, values := range out.Header {
		r.header[header] = strings.Join(values, ",")
	}
	registry, _ := t.hosts.LoadOrStore(out.URL.Scheme+"://"+out.URL.Host, t.policy.service(imageRegistry, 8, 50))
	err = registry.(*service).send(out.Context(), r, func(reply *http.Response) error {
		body, err := io.ReadAll(reply.Body)
		reply.Body, whole = io.NopCloser(bytes.NewReader(body)), reply
		return err
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failure = err; err != nil {
		return nil, err
	}
	return whole, nil
}

func (t *ociTransport) explain(err error) error {
	if refused, ok := errors.AsType[*transport.Error](err); ok {
		status := &StatusError{Service: imageRegistry, Status: refused.StatusCode}
		switch {
		case refused.StatusCode == http.StatusUnauthorized, refused.StatusCode == http.StatusForbidden:
			return fmt.Errorf("%w; the image is private or does not exist", status)
		case refused.Request != nil && !strings.Contains(refused.Request.URL.Path, "/manifests/"):
			// A 404 from any other route says nothing about the image.
			return errors.New(status.Error())
		}
		return status
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.failure != nil {
		return t.failure
	}
	return errBadManifest
}
