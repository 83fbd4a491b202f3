package upstream

import (
	"context"
	"net/url"
	"strconv"
)

// Smithery is the client of that directory's search.
type Smithery struct {
	*service
	key string
}

// SmitheryHit is a link. It names no package, version or repository, so it cannot be verified.
type SmitheryHit struct {
	QualifiedName string `json:"qualifiedName"`
	Description   string `json:"description"`
	Homepage      string `json:"homepage"`
}

// Search gives the first page of matches.
func (s *Smithery) Search(ctx context.Context, text string, size int) ([]SmitheryHit, error) {
	type page struct{ Servers []SmitheryHit }
	r := request{
		url:    s.base + "/servers?" + url.Values{"q": {text}, "page": {"1"}, "pageSize": {strconv.Itoa(size)}}.Encode(),
		header: map[string]string{"Authorization": bearer(s.key)},
		maxAge: searchAge,
	}
	found, err := fetchJSON(ctx, s.service, r, func(p page) bool { return p.Servers != nil })
	return found.Servers, err
}
