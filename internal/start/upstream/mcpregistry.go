package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// searchAge is how long the result of any search is reused.
const searchAge = 10 * time.Minute

// MCPRegistry is the client of the official MCP registry, or of PulseMCP, which has the same API.
type MCPRegistry struct {
	*service
	header map[string]string
}

// Search gives the latest versions whose name, not description, contains text, which needs three characters or none.
// They are sorted by name and not by relevance, and deprecated ones are included: see Listing.Active. It reads at most that
// many pages of 100; complete says that there were no more. On an error it still gives what the earlier pages held.
func (r *MCPRegistry) Search(ctx context.Context, text string, pages int) (listings []Listing, complete bool, err error) {
	// A page before the last can be empty.
	type page struct {
		Servers  []Listing
		Metadata struct{ NextCursor string }
	}
	query := url.Values{"version": {"latest"}, "limit": {"100"}}
	if text != "" {
		query.Set("search", text)
	}
	for range pages {
		search := request{url: r.base + "/v0.1/servers?" + query.Encode(), header: r.header, maxAge: searchAge}
		found, err := fetchJSON(ctx, r.service, search, func(p page) bool { return p.Servers != nil })
		switch next := found.Metadata.NextCursor; {
		case errors.Is(err, ErrNotFound):
			return listings, false, r.wrongAddress()
		case err != nil:
			return listings, false, err
		case next == "":
			return append(listings, found.Servers...), true, nil
		case next == query.Get("cursor"):
			return listings, false, nil
		}
		listings = append(listings, found.Servers...)
		query.Set("cursor", found.Metadata.NextCursor)
	}
	return listings, false, nil
}

// Latest gets the latest version of the server with that namespace/name, or ErrNotFound.
func (r *MCPRegistry) Latest(ctx context.Context, name string) (listing Listing, err error) {
	one := request{url: r.base + "/v0.1/servers/" + url.PathEscape(name) + "/versions/latest", header: r.header}
	err = r.send(ctx, one, func(reply *http.Response) error {
		body, err := io.ReadAll(reply.Body)
		switch {
		case err != nil:
			return err
		case reply.StatusCode == http.StatusNotFound && !strings.Contains(string(body), "Server not found"):
			return r.wrongAddress()
		case reply.StatusCode != http.StatusOK:
			return &StatusError{Service: r.name, Status: reply.StatusCode}
		case json.Unmarshal(body, &listing) != nil || listing.Server.Name == "":
			return r.unreadable()
		}
		return nil
	})
	return listing, err
}

func (r *MCPRegistry) wrongAddress() error {
	return fmt.Errorf("%s does not serve its API at that address (HTTP 404)", r.name)
}
