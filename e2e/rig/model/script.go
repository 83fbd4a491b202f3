package model

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

// Call is one call of a script.
type Call struct {
	// Tool holds parts that all stand in the tool's name, which is compared without its punctuation.
	// Of several such tools the shortest is called.
	Tool      []string
	Arguments map[string]any
	// Subagent is the script of the subagent that the call starts. A step without calls is its last word.
	Subagent [][]Call
}

// scripted is a Call under the name that the client offers.
type scripted struct {
	id, name  string
	arguments object
}

func (s scripted) argumentText() string {
	text, _ := json.Marshal(s.arguments)
	return string(text)
}

// nextCalls takes the next step of the script, if the request offers all its tools.
func (m *Model) nextCalls() []scripted {
	script := &m.Script
	if len(m.subagent) > 0 {
		script = &m.subagent
	}
	if len(*script) == 0 || len(m.offered) == 0 {
		return nil
	}
	var calls []scripted
	for _, call := range (*script)[0] {
		made := scripted{"call_" + rand.Text(), call.among(m.offered), object{}}
		if made.name == "" {
			return nil
		}
		maps.Copy(made.arguments, call.Arguments)
		if call.Subagent != nil {
			m.subagent, m.spawnID = call.Subagent, made.id
		}
		calls = append(calls, made)
	}
	*script = (*script)[1:]
	return calls
}

// awaitSubagent holds back the answer to a parent whose subagent runs beside it. Only the parent knows the call that started that.
func (m *Model) awaitSubagent(ctx context.Context, body []byte) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for len(m.subagent) > 0 && bytes.Contains(body, []byte(m.spawnID)) && ctx.Err() == nil {
		m.mutex.Unlock()
		time.Sleep(20 * time.Millisecond)
		m.mutex.Lock()
	}
}

func (c Call) among(offered []string) (found string) {
	bare := strings.NewReplacer("_", "", "-", "", ".", "", "/", "").Replace
	for _, name := range offered {
		lacks := slices.ContainsFunc(c.Tool, func(part string) bool { return !strings.Contains(bare(name), bare(part)) })
		if !lacks && (found == "" || len(name) < len(found)) {
			found = name
		}
	}
	return found
}
