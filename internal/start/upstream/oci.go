package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

const imageRegistry = "the image's registry"

// OCI is the client of image registries. It signs in nowhere, so it sees public images only.
type OCI struct {
	sender *sender
	// hosts maps a host to its *service, so that one registry's limit does not hold back another.
	hosts sync.Map
}

// Digest gives the top-level digest of image:tag or image@digest, which is the one to pin as it fits every CPU type.
// It asks with HEAD, which Docker Hub does not count as a pull.
func (o *OCI) Digest(ctx context.Context, image string) (string, error) {
	repository, reference, err := o.locate(ctx, image)
	if err != nil {
		return "", err
	}
	return repository.Digest(ctx, reference)
}

// HashManifest is like Digest, but downloads the manifest and hashes it rather than take the registry's word.
func (o *OCI) HashManifest(ctx context.Context, image string) (string, error) {
	repository, reference, err := o.locate(ctx, image)
	if err != nil {
		return "", err
	}
	return repository.manifestDigest(ctx, http.MethodGet, reference)
}

func (o *OCI) locate(ctx context.Context, image string) (repository *Image, tagOrDigest string, err error) {
	reference, err := name.ParseReference(image)
	if err != nil {
		return nil, "", errNoImage
	}
	repository, err = o.signIn(ctx, reference.Context())
	return repository, reference.Identifier(), err
}

// Digest is OCI.Digest for one of the repository's tags.
func (r *Image) Digest(ctx context.Context, tag string) (string, error) {
	digest, err := r.manifestDigest(ctx, http.MethodHead, tag)
	if errors.Is(err, errBadManifest) {
		// Some registries leave the digest out of their headers.
		return r.manifestDigest(ctx, http.MethodGet, tag)
	}
	return digest, err
}

func (r *Image) manifestDigest(ctx context.Context, method, reference string) (string, error) {
	reply, err := r.ask(ctx, method, "manifests/"+reference, "")
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	digest, err := v1.NewHash(reply.Header.Get("Docker-Content-Digest"))
	if method == http.MethodGet {
		digest, _, err = v1.SHA256(reply.Body)
	}
	if err != nil || strings.Contains(reference, ":") && digest.String() != reference {
		return "", errBadManifest
	}
	return digest.String(), nil
}

var errBadManifest = fmt.Errorf("%s sent no valid token or manifest", imageRegistry)

// ociTransport carries the requests of one look-up through our sender, in place of the library's own retries.
type ociTransport struct {
	*OCI
	mu sync.Mutex
	// failure is why the latest request failed, as the library keeps only the text of some errors.
	failure error
}

// signIn leaves names and tokens to go-containerregistry, but does without its package remote, whose
// decompressors would slow the start of every scan.
func (o *OCI) signIn(ctx context.Context, repository name.Repository) (*Image, error) {
	via := &ociTransport{OCI: o}
	signedIn, err := transport.NewWithContext(ctx, repository.Registry, authn.Anonymous, via, []string{repository.Scope(transport.PullScope)})
	if err != nil {
		return nil, via.explain(err)
	}
	base := url.URL{Scheme: repository.Scheme(), Host: repository.RegistryStr(), Path: "/v2/" + repository.RepositoryStr() + "/"}
	return &Image{via, signedIn, base}, nil
}

// ask gives a reply only if it is a 200.
func (r *Image) ask(ctx context.Context, method, path, query string) (*http.Response, error) {
	address := r.base
	address.Path, address.RawQuery = address.Path+path, query
	out, err := http.NewRequestWithContext(ctx, method, address.String(), nil)
	if err != nil {
		return nil, r.via.explain(err)
	}
	if strings.HasPrefix(path, "manifests/") {
		for _, kind := range []types.MediaType{types.OCIImageIndex, types.DockerManifestList, types.OCIManifestSchema1, types.DockerManifestSchema2} {
			out.Header.Add("Accept", string(kind))
		}
	}
	reply, err := r.signedIn.RoundTrip(out)
	if err == nil {
		err = transport.CheckError(reply, http.StatusOK)
	}
	if err != nil {
		return nil, r.via.explain(err)
	}
	return reply, nil
}

func (t *ociTransport) RoundTrip(out *http.Request) (whole *http.Response, err error) {
	// The registry names the host that hands out tokens, and the library would speak plain HTTP on private networks.
	if out.URL.Scheme != "https" && !host.IsLoopback(out.URL.Hostname()) {
		return nil, &NetworkError{Service: imageRegistry, Cause: "it asks for plain HTTP"}
	}
	r := request{method: out.Method, url: out.URL.String(), limit: 16 << 20, header: map[string]string{}}
	for header, values := range out.Header {
		r.header[header] = strings.Join(values, ",")
	}
	// An image with its age takes six small requests, where a package takes one or two.
	host, _ := t.hosts.LoadOrStore(out.URL.Scheme+"://"+out.URL.Host, t.sender.service(imageRegistry, 32, 250))
	err = host.(*service).send(out.Context(), r, func(reply *http.Response) error {
		body, err := io.ReadAll(reply.Body)
		reply.Body, whole = io.NopCloser(bytes.NewReader(body)), reply
		return err
	})
	t.mu.Lock()
	defer t.mu.Unlock()
	t.failure = err
	if err != nil {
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
	return cmp.Or(t.failure, errBadManifest)
}
