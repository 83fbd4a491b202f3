package client

// Quirk is a set of things that a server or an address does, which some clients take and others do not.
// Stored results hold these numbers, so a new one goes at the end.
type Quirk uint32

// The quirks.
const (
	// OnlySSE and OnlyStreamable are set where the other transport was tried, and refused.
	OnlySSE Quirk = 1 << iota
	OnlyStreamable
	// OnlyModern is a server of 2026-07-28 that refuses initialize.
	OnlyModern
	// BOMFirst and TextFirst stand on the line of the first answer, and the other two on that of a later one.
	BOMFirst
	TextFirst
	BOMLater
	TextLater
	// NoiseLater is a line on stdout that is no message, between the handshake and the list.
	NoiseLater
	// BatchBody is a batch as the whole body of an HTTP answer, and Batch any other.
	Batch
	BatchBody
	// NullError is "error": null beside a result, and ExtraField any other key that JSON-RPC lacks.
	NullError
	ExtraField
	// NotificationRefused is an HTTP error for notifications/initialized, and NotificationUntyped a 200 that holds no message.
	NotificationRefused
	NotificationUntyped
	// UnlabelledStream is an SSE stream with another content type.
	UnlabelledStream
	// EndlessCursor is a cursor that comes again, or an empty one that the server then refuses.
	EndlessCursor

	// LooseURL is an address that only a browser's parser takes: with spaces, or without its two slashes.
	LooseURL
	URLCredentials
	// HeaderBreak is a line break at either end of a value, and WideHeader a character past Latin-1.
	HeaderBreak
	WideHeader
)
