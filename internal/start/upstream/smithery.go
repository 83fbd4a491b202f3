package upstream

import (
	"context"
	"net/url"
	"strconv"
)

// Smithery is the client of that directory's search.
type Smithery struct {
	*service
	base, key string
}

// SmitheryHit is a link. It names no package, version or repository, so it cannot be verified.
type SmitheryHit struct {
	QualifiedName string `json:"qualifiedName"`
	DisplayName   string `json:"displayName"`
	Description   string `json:"description"`
	Homepage      string `json:"homepage"`
	UseCount      int    `json:"useCount"`
}

// Search gives the first page of matches.
func (s *Smithery) Search(ctx context.Context, text string, size int) ([]SmitheryHit, error) {
	type page struct {
		Servers []SmitheryHit `json:"servers"`
	}
	r := request{
		url:    s.base + "/servers?" + url.Values{"q": {text}, "page": {"1"}, "pageSize": {strconv.Itoa(size)}}.Encode(),
		header: map[string]string{"Authorization": bearer(s.key)},
		maxAge: searchAge,
	}
	found, err := fetchJSON(ctx, s.service, r, func(p *page) bool { return p.Servers != nil })
	if err != nil {
		return nil, err
	}
	return found.Servers, nil
}
