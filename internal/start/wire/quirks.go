package wire

import (
	"bytes"
	"encoding/json"
	"strconv"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpvet/mcpvet/internal/model/client"
)

// quirks collects what we put up with, and a client may not.
type quirks struct{ seen atomic.Uint32 }

func (q *quirks) note(quirk client.Quirk) { q.seen.Or(uint32(quirk)) }

func (q *quirks) Quirks() client.Quirk { return client.Quirk(q.seen.Load()) }

// skipped takes the place of a value that need not be copied.
type skipped struct{ isNull bool }

func (s *skipped) UnmarshalJSON(data []byte) error {
	s.isNull = string(data) == "null"
	return nil
}

// noteEnvelope looks at what surrounds a result, and reports whether the message holds one. batch is the quirk of a list.
func (q *quirks) noteEnvelope(message []byte, batch client.Quirk) (isResult bool) {
	if bytes.HasPrefix(message, []byte("[")) {
		q.note(batch)
		return true
	}
	var members map[string]skipped
	_ = json.Unmarshal(message, &members) // it was decoded once already
	_, isResult = members["result"]
	if !isResult {
		return false
	}
	for key, value := range members {
		switch {
		case key == "error" && value.isNull:
			q.note(client.NullError)
		case key != "jsonrpc" && key != "id" && key != "result":
			q.note(client.ExtraField)
		}
	}
	return true
}

// Numeric is the id of the request that was meant, where a server has answered the number 1 with the string "1".
func Numeric(id jsonrpc.ID) jsonrpc.ID {
	text, _ := id.Raw().(string)
	if n, err := strconv.Atoi(text); err == nil {
		id, _ = jsonrpc.MakeID(float64(n)) // numbers are always valid
	}
	return id
}
