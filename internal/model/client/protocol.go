package client

// Protocol is what a client demands of a running server.
type Protocol struct{}
