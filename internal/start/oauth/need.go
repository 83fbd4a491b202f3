package oauth

import (
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpvet/mcpvet/internal/base/launch"
	"github.com/mcpvet/mcpvet/internal/base/secret"
)

// Need is why a person must log in.
type Need int

// The needs.
const (
	NoLogin Need = iota
	Expired
	MoreScope
	// Unusable is a login that is there, and cannot be opened or is not accepted.
	Unusable
)

// NeedError is a request that only "mcpvet login" can help. The server has not carried it out.
type NeedError struct {
	Need Need
	// Cause says it in words, and Name is what to log in to.
	Cause, Name string
}

func (e *NeedError) Error() string { return e.Cause + "; " + e.Remedy() }

// Why gives the cause, and whether there has been no login yet.
func (e *NeedError) Why() (cause string, isFirst bool) { return e.Cause, e.Need == NoLogin }

// Remedy is the command to run.
func (e *NeedError) Remedy() string { return Remedy(e.Name) }

// Remedy is the command that logs in to the server with that name or address.
func Remedy(name string) string {
	words := []string{"mcpvet", "login", secret.Printable(secret.Mask(name))}
	if strings.HasPrefix(name, "-") {
		words = []string{"mcpvet", "login", "--", words[2]}
	}
	return "log in: " + launch.Join(words)
}

// A challenge is what a refusal says of the login that it wants.
type challenge struct {
	metadataURL, fault string
	scopes             []string
}

func challengeIn(header http.Header) (c challenge) {
	parsed, _ := oauthex.ParseWWWAuthenticate(header.Values("WWW-Authenticate")) // a broken one says nothing
	for _, one := range parsed {
		if one.Scheme == "bearer" {
			return challenge{one.Params["resource_metadata"], one.Params["error"], joinScopes(strings.Fields(one.Params["scope"]))}
		}
	}
	return c
}

func (c challenge) wantsScope() bool { return c.fault == "insufficient_scope" }
