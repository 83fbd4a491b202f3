package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// maxTagPages bounds a list of tags, of which a registry is asked for 1,000 a page.
const maxTagPages = 100

// Image is one image's place in its registry, signed in to once for several questions.
type Image struct {
	via      *ociTransport
	signedIn http.RoundTripper
	base     url.URL
}

// Image signs in for an image, which is named without a tag or digest.
func (o *OCI) Image(ctx context.Context, image string) (*Image, error) {
	repository, err := name.NewRepository(image)
	if err != nil {
		return nil, errNoImage
	}
	return o.signIn(ctx, repository)
}

// Tags lists the tags, in no useful order.
func (r *Image) Tags(ctx context.Context) ([]string, error) {
	var tags []string
	query := "n=1000"
	for range maxTagPages {
		var page struct{ Tags json.RawMessage }
		var listed []string
		header, err := r.decode(ctx, "tags/list", query, &page)
		if err != nil {
			return nil, err
		}
		if json.Unmarshal(page.Tags, &listed) != nil {
			return nil, fmt.Errorf("%s sent no list of tags", imageRegistry)
		}
		tags = append(tags, listed...)
		// Only the query of the next page is taken, so that the token goes nowhere else.
		next, _, _ := strings.Cut(header.Get("Link"), ">")
		_, query, _ = strings.Cut(next, "?")
		if query == "" {
			return tags, nil
		}
	}
	return nil, fmt.Errorf("%s lists more than %d pages of tags", imageRegistry, maxTagPages)
}

// Built is when the image of a tag or digest says that it was made, or zero. A registry keeps no date of its own.
func (r *Image) Built(ctx context.Context, reference string) (time.Time, error) {
	var manifest struct {
		Manifests []v1.Descriptor
		Config    v1.Descriptor
	}
	_, err := r.decode(ctx, "manifests/"+reference, "", &manifest)
	// An index also lists attestations, whose platform is unknown.
	first := slices.IndexFunc(manifest.Manifests, func(d v1.Descriptor) bool { return d.Platform == nil || d.Platform.OS != "unknown" })
	if err == nil && first >= 0 {
		_, err = r.decode(ctx, "manifests/"+manifest.Manifests[first].Digest.String(), "", &manifest)
	}
	if err != nil || manifest.Config.Digest.Hex == "" {
		return time.Time{}, err
	}
	var config struct{ Created looseText }
	_, err = r.decode(ctx, "blobs/"+manifest.Config.Digest.String(), "", &config)
	built, _ := time.Parse(time.RFC3339, string(config.Created))
	// A reproducible build gives a day in 1970 or 1980.
	const firstImages = 2013
	if built.Year() < firstImages {
		return time.Time{}, err
	}
	return built, err
}

func (r *Image) decode(ctx context.Context, path, query string, into any) (http.Header, error) {
	reply, err := r.ask(ctx, http.MethodGet, path, query)
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	if json.NewDecoder(reply.Body).Decode(into) != nil {
		return nil, errBadManifest
	}
	return reply.Header, nil
}

var errNoImage = errors.New("that is not an image's name")
