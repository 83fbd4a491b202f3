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
	base   string
	header map[string]string
}

// Page is one page of listings, sorted by name and not by relevance.
type Page struct {
	Listings []Listing
	// Cursor fetches the next page; it is "" on the last. A page before the last can be empty.
	Cursor string
}

// Search gives up to 100 latest versions whose name, not description, contains text, which needs three characters.
// cursor is "" or the previous page's. Deprecated servers are included: see Listing.Active.
func (r *MCPRegistry) Search(ctx context.Context, text, cursor string) (Page, error) {
	query := url.Values{"search": {text}, "version": {"latest"}, "limit": {"100"}}
	if cursor != "" {
		query.Set("cursor", cursor)
	}
	type page struct {
		Servers  []Listing `json:"servers"`
		Metadata struct {
			NextCursor string `json:"nextCursor"`
		} `json:"metadata"`
	}
	search := request{url: r.base + "/v0.1/servers?" + query.Encode(), header: r.header, maxAge: searchAge}
	found, err := fetchJSON(ctx, r.service, search, func(p *page) bool { return p.Servers != nil })
	if errors.Is(err, ErrNotFound) {
		return Page{}, r.wrongAddress()
	}
	if err != nil {
		return Page{}, err
	}
	return Page{found.Servers, found.Metadata.NextCursor}, nil
}

// SearchPages follows the cursor for at most that many pages. complete says that there were no more.
// On an error it still gives what the earlier pages held.
func (r *MCPRegistry) SearchPages(ctx context.Context, text string, pages int) (listings []Listing, complete bool, err error) {
	cursor := ""
	for range pages {
		page, err := r.Search(ctx, text, cursor)
		if err != nil {
			return listings, false, err
		}
		if cursor != "" && page.Cursor == cursor {
			break
		}
		listings, cursor = append(listings, page.Listings...), page.Cursor
		if cursor == "" {
			return listings, true, nil
		}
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
