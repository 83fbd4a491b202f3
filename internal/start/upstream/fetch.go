package upstream

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"

	"github.com/mcpvet/mcpvet/internal/base/host"
)

// fetch gets a whole reply, from the cache if it can, and hands it to accept. Only an accepted reply is cached.
func (s *service) fetch(ctx context.Context, r request, accept func(body []byte) error) error {
	cacheable := r.method == ""
	var stored cached
	if cacheable {
		stored = s.cache.load(r)
	}
	if stored.younger(r.maxAge) && !s.Fresh && accept(stored.body) == nil {
		return nil
	}
	conditional := r
	conditional.header = map[string]string{"Accept": "application/json", "If-None-Match": stored.etag}
	maps.Copy(conditional.header, r.header)
	return s.send(ctx, conditional, func(reply *http.Response) error {
		body, etag := stored.body, stored.etag
		if reply.StatusCode != http.StatusNotModified || etag == "" {
			if reply.StatusCode != http.StatusOK {
				return &StatusError{Service: s.name, Status: reply.StatusCode}
			}
			var err error
			body, err = io.ReadAll(reply.Body)
			if err != nil {
				return err
			}
			etag = reply.Header.Get("ETag")
		}
		if err := accept(body); err != nil {
			return err
		}
		if cacheable && (r.maxAge > 0 || etag != stored.etag) {
			s.cache.save(r, etag, body)
		}
		return nil
	})
}

// fetchJSON decodes a reply, and gives the zero value with an error. valid tells a real reply from other JSON,
// such as a proxy's error or a bare {}.
func fetchJSON[T any](ctx context.Context, s *service, r request, valid func(T) bool) (accepted T, err error) {
	err = s.fetch(ctx, r, func(body []byte) error {
		var value T
		if json.Unmarshal(body, &value) != nil || !valid(value) {
			return s.unreadable()
		}
		accepted = value
		return nil
	})
	return accepted, err
}

// download streams a file that the registry at base has named. read starts afresh after a retry.
func (s *service) download(ctx context.Context, by way, base, address, login string, read func(io.Reader) error) error {
	registry, errBase := url.Parse(base)
	file, errFile := url.Parse(address)
	if cmp.Or(errBase, errFile) != nil || address == "" {
		return s.unreadable()
	}
	file = registry.ResolveReference(file)
	if host.Downgrades(registry, file) {
		return fmt.Errorf("%s offers the file over plain HTTP", s.name)
	}
	if file.User == nil && file.Scheme == registry.Scheme && file.Host == registry.Host {
		file.User = registry.User
	}
	// With identity, net/http does not unpack a .tgz that is mislabelled as gzip-encoded, which would change its hash.
	r := request{url: file.String(), client: by.client, limit: maxDownload, header: map[string]string{"Accept-Encoding": "identity", "Authorization": login}}
	return s.send(ctx, r, func(reply *http.Response) error {
		if reply.StatusCode != http.StatusOK {
			return &StatusError{Service: s.name, Status: reply.StatusCode}
		}
		return read(reply.Body)
	})
}

// Ping makes one GET, with no retry, cache or queue, and gives the reply's status without waiting for its body.
// Its only error is a *NetworkError.
func (s *Services) Ping(ctx context.Context, address string) (status int, err error) {
	endpoint := service{sender: s.sender, name: "the endpoint"}
	err = endpoint.exchange(ctx, request{url: address}, func(reply *http.Response) error {
		status = reply.StatusCode
		return nil
	})
	return status, err
}

// Post sends JSON to a webhook, with retries. Any status but 2xx is a *StatusError.
func (s *Services) Post(ctx context.Context, address string, body []byte) error {
	webhook := s.sender.service("the webhook", 1, 1000)
	return webhook.send(ctx, post(address, body), func(reply *http.Response) error {
		if reply.StatusCode/100 != 2 {
			return &StatusError{Service: webhook.name, Status: reply.StatusCode}
		}
		// Most redirects turn a POST into a GET, which delivers nothing.
		if reply.Request.Method != http.MethodPost {
			return errors.New("the webhook redirects; check its address")
		}
		return nil
	})
}

func post(address string, body []byte) request {
	return request{method: http.MethodPost, url: address, body: body, header: map[string]string{"Content-Type": "application/json"}}
}

func bearer(token string) string {
	if token == "" {
		return ""
	}
	return "Bearer " + token
}

// looseText is a string in a document that a publisher wrote. Any other kind of value reads as "".
type looseText string

func (t *looseText) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*string)(t))
	return nil
}

// looseMap is an object in a document that a publisher wrote. Any other kind of value reads as empty.
type looseMap map[string]looseText

func (m *looseMap) UnmarshalJSON(data []byte) error {
	var members map[string]looseText
	if json.Unmarshal(data, &members) == nil {
		*m = members
	}
	return nil
}
