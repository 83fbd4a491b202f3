package client

import "slices"

// The keys under which one client or another keeps an entry's variables, and its headers.
var (
	envKeys    = []string{"env", "environment", "envs"}
	headerKeys = []string{"headers", "http_headers"}
)

// RoleUnder is Env for a key that holds an entry's variables, Header for one that holds its headers, and else Other.
func RoleUnder(key string) Role {
	switch {
	case slices.Contains(envKeys, key):
		return Env
	case slices.Contains(headerKeys, key):
		return Header
	}
	return Other
}
