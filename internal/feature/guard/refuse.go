package guard

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/mcpvet/mcpvet/internal/model/runlog"
	"github.com/mcpvet/mcpvet/internal/start/wire"
)

// patience is how long a server that was not started waits for the client to ask.
const patience = 5 * time.Second

// Refuse tells the person why the server does not start: on stderr, in the log, and as the client's first answer,
// which is all that some clients show.
func Refuse(ctx context.Context, o Options, cause error) {
	w := newWitness(o.Machine, o.label(), o.Stderr)
	defer w.close()
	refuse(ctx, o, w, cause)
}

func refuse(ctx context.Context, o Options, w *witness, cause error) {
	reason := w.masker.Mask(strings.ReplaceAll(cause.Error(), "\n", "; "))
	w.log(runlog.Record{Event: runlog.Failure, Detail: reason})
	w.say("not started: " + reason)
	if o.Interactive {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	go func() {
		defer cancel()
		failHandshake(ctx, wire.NewLines(o.Stdin, o.Stdout), w.server+" was not started: "+reason)
	}()
	<-ctx.Done()
}

// failHandshake answers up to the first request that is not discovery, as clients follow a failed one with initialize.
func failHandshake(ctx context.Context, client peer, reason string) {
	for done := false; !done; {
		data, err := client.Receive()
		if big, isOversized := errors.AsType[wire.Oversized](err); isOversized {
			data = big.Outline
		} else if err != nil {
			return
		}
		l := readLine(data)
		var answers [][]byte
		for _, m := range l.messages {
			if m.isRequest() {
				answers, done = append(answers, failure(m.id, codeNotStarted, reason)), done || m.method != methodDiscover
			}
		}
		if answers != nil && client.Send(ctx, withLineBreak(l.join(answers))) != nil {
			return
		}
	}
}
