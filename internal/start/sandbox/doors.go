package sandbox

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// mostConnections is how many one door has open at once. Further ones wait.
const mostConnections = 256

// answer serves a socket from inside the cell until the context ends.
func (g *gateway) answer(ctx context.Context, door *os.File) {
	defer door.Close()
	if packets, err := net.FilePacketConn(door); err == nil {
		context.AfterFunc(ctx, func() { packets.Close() })
		go g.answerNames(packets)
		return
	}
	listener, err := net.FileListener(door)
	if err != nil {
		return
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	at, _ := netip.ParseAddrPort(listener.Addr().String())
	if to, isHost := g.hosts[at]; isHost {
		go g.forward(ctx, listener, to)
	} else {
		go g.serveProxy(ctx, listener)
	}
}

// forward leads each connection at a host's door to that host.
func (g *gateway) forward(ctx context.Context, door net.Listener, to launch.Host) {
	room := make(chan struct{}, mostConnections)
	for {
		inside, err := door.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			// Files may be short for a moment.
			time.Sleep(50 * time.Millisecond)
			continue
		}
		room <- struct{}{}
		go func() {
			defer func() { <-room }()
			defer inside.Close()
			if outside, err := g.reach(ctx, to); err == nil {
				splice(ctx, inside, outside)
			}
		}()
	}
}

// splice copies both ways until both have ended, and closes the two.
func splice(ctx context.Context, a, b net.Conn) {
	closeBoth := func() {
		a.Close()
		b.Close()
	}
	defer closeBoth()
	defer context.AfterFunc(ctx, closeBoth)()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		half, canHalve := to.(interface{ CloseWrite() error })
		if err == nil && canHalve {
			err = half.CloseWrite()
		}
		if err != nil || !canHalve {
			closeBoth()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		pass(a, b)
	}()
	pass(b, a)
	<-done
}

// answerNames asks nobody else, so that a name carries no data out. It is how we learn of a host that a program has
// only looked up.
func (g *gateway) answerNames(door net.PacketConn) {
	packet := make([]byte, 1500)
	for {
		n, from, err := door.ReadFrom(packet)
		if err != nil {
			return
		}
		var query dnsmessage.Message
		if query.Unpack(packet[:n]) != nil || query.Response || len(query.Questions) != 1 {
			continue
		}
		reply := g.replyTo(query)
		if bytes, err := reply.Pack(); err == nil {
			_, _ = door.WriteTo(bytes, from) // it asks again
		}
	}
}

func (g *gateway) replyTo(query dnsmessage.Message) dnsmessage.Message {
	question := query.Questions[0]
	header := dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true, RecursionDesired: query.RecursionDesired, RecursionAvailable: true}
	reply := dnsmessage.Message{Header: header, Questions: query.Questions}
	asked, err := launch.ParseHost(question.Name.String())
	address, isListed := g.addresses[asked.Name]
	switch {
	case !isListed:
		reply.RCode = dnsmessage.RCodeNameError
		if err == nil && (question.Type == dnsmessage.TypeA || question.Type == dnsmessage.TypeAAAA) {
			_ = g.refuse(Refusal{Host: launch.Host{Name: asked.Name}})
		}
	case question.Type == dnsmessage.TypeA:
		record := dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class}
		reply.Answers = []dnsmessage.Resource{{Header: record, Body: &dnsmessage.AResource{A: address.As4()}}}
	}
	return reply
}
