// Package catalog is the database of MCP servers: the embedded entries, the user's own on top of them, and the score
// that ranks them. It opens no socket. A figure that is unknown stays null, and every figure keeps its date.
package catalog
