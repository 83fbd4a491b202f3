package sandbox

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/host"
	"github.com/mcpvet/mcpvet/internal/base/host/hosttest"
	"github.com/mcpvet/mcpvet/internal/base/launch"
)

// Nothing is dialled here: the gateway has a stand-in for its resolver and its dialer.
func TestGatewayDialsOnlyWhatIsListedAndPublic(t *testing.T) {
	for _, c := range []struct{ listed, asked, answers, proxy, dialled, refused string }{
		{listed: "a.test", asked: "a.test:443", answers: "203.0.113.7", dialled: "203.0.113.7:443"},
		{listed: "a.test", asked: "A.test.:80", answers: "10.0.0.5 203.0.113.7", dialled: "203.0.113.7:80"},
		{listed: "a.test", asked: "a.test:22", answers: "203.0.113.7", refused: "a.test:22"},
		{listed: "a.test", asked: "b.a.test:443", answers: "203.0.113.7", refused: "b.a.test"},
		{listed: "a.test", asked: "203.0.113.7:443", refused: "203.0.113.7"},
		{listed: "a.test", asked: "a.test:443", answers: "10.0.0.5", refused: "10.0.0.5"},
		{listed: "a.test", asked: "a.test:80", answers: "169.254.169.254", refused: "169.254.169.254"},
		{listed: "a.test", asked: "a.test:443", answers: "::ffff:192.168.1.1", refused: "192.168.1.1"},
		{listed: "a.test", asked: "a.test:443", answers: "64:ff9b::a00:5", refused: "64:ff9b::a00:5"},
		{listed: "a.test", asked: "a.test:443", answers: "127.0.0.1", refused: "localhost:443"},
		{listed: "a.test", asked: "a.test:443", answers: "0.0.0.0"},
		{listed: "a.test 10.0.0.5", asked: "a.test:443", answers: "10.0.0.5", dialled: "10.0.0.5:443"},
		{listed: "a.test:5432 10.0.0.5", asked: "a.test:5432", answers: "10.0.0.5", refused: "10.0.0.5:5432"},
		{listed: "[fd00::5]:5432", asked: "[fd00::5]:5432", dialled: "[fd00::5]:5432"},
		{listed: "localhost:8080", asked: "[::1]:8080", dialled: "127.0.0.1:8080 [::1]:8080"},
		{listed: "localhost:8080", asked: "127.0.0.2:8080", refused: "127.0.0.2:8080"},
		{listed: "a.test", asked: "a.test:443", answers: "203.0.113.7", proxy: "proxy.test:3128", dialled: "proxy.test:3128"},
		{listed: "a.test", asked: "a.test:443", proxy: "socks5://proxy.test", dialled: "proxy.test:1080"},
		{listed: "a.test", asked: "a.test:443", answers: "203.0.113.7 10.0.0.5", proxy: "proxy.test:3128", refused: "10.0.0.5"},
		{listed: "a.test:5432", asked: "a.test:5432", answers: "203.0.113.7", proxy: "proxy.test:3128", dialled: "proxy.test:3128 203.0.113.7:5432"},
	} {
		var dialled, refused []string
		g := newGateway(hosttest.New(t), Server{
			Jail: launch.Jail{On: true, Hosts: strings.Fields(c.listed)}, Environ: []string{"HTTPS_PROXY=" + c.proxy},
			Refused: func(r Refusal) { refused = append(refused, r.Host.String()) },
		})
		g.lookUp = func(context.Context, string, string) (found []netip.Addr, err error) {
			for _, answer := range strings.Fields(c.answers) {
				found = append(found, netip.MustParseAddr(answer))
			}
			if found == nil {
				err = errors.New("no such host")
			}
			return found, err
		}
		g.dial = func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = append(dialled, address)
			return nil, errors.New("nobody is there")
		}
		asked, err := launch.ParseHost(c.asked)
		hosttest.Must(t, err)
		_, _ = g.reach(t.Context(), asked)
		if !slices.Equal(dialled, strings.Fields(c.dialled)) || !slices.Equal(refused, strings.Fields(c.refused)) {
			t.Errorf("%+v: dialled %v and refused %v", c, dialled, refused)
		}
	}
}

// answerAsProxy grants one tunnel, and at the end of what comes through it says what it was asked for.
func answerAsProxy(conn net.Conn, scheme string) {
	defer conn.Close()
	reader := bufio.NewReader(conn)
	var asked string
	if scheme == "http" {
		request, err := http.ReadRequest(reader)
		if err != nil {
			return
		}
		asked = request.URL.Hostname()
		fmt.Fprint(conn, "HTTP/1.1 200 OK\r\n\r\n")
	} else {
		const greeting, beforeName = 3, 4
		_, _ = reader.Discard(greeting)
		fmt.Fprint(conn, "\x05\x00")
		_, _ = reader.Discard(beforeName)
		size, _ := reader.ReadByte()
		nameAndPort := make([]byte, size+2)
		_, _ = io.ReadFull(reader, nameAndPort)
		asked = string(nameAndPort[:size])
		fmt.Fprint(conn, "\x05\x00\x00\x01\x00\x00\x00\x00\x00\x00")
	}
	said, _ := io.ReadAll(reader)
	fmt.Fprintf(conn, "%s to %s", said, asked)
}

func TestTunnelAnswersAProgramThatHasSaidAll(t *testing.T) {
	for _, scheme := range []string{"http", "socks5"} {
		usersProxy, err := net.Listen("tcp", "127.0.0.1:0")
		hosttest.Must(t, err)
		defer usersProxy.Close()
		go func() {
			if conn, err := usersProxy.Accept(); err == nil {
				answerAsProxy(conn, scheme)
			}
		}()
		g := newGateway(hosttest.New(t), Server{
			Jail: launch.Jail{On: true, Hosts: []string{"a.test"}}, Environ: []string{"HTTPS_PROXY=" + scheme + "://" + usersProxy.Addr().String()},
		})
		g.lookUp = func(context.Context, string, string) ([]netip.Addr, error) { return nil, errors.New("no such host") }
		door, err := net.Listen("tcp", "127.0.0.1:0")
		hosttest.Must(t, err)
		defer door.Close()
		go g.forward(t.Context(), door, launch.Host{Name: "a.test", Port: 443})

		inside, err := net.Dial("tcp", door.Addr().String())
		hosttest.Must(t, err)
		defer inside.Close()
		fmt.Fprint(inside, "hello")
		hosttest.Must(t, inside.(*net.TCPConn).CloseWrite())
		if got, _ := io.ReadAll(inside); string(got) != "hello to a.test" {
			t.Errorf("%s: got %q", scheme, got)
		}
	}
}

func TestNoCellOffLinux(t *testing.T) {
	for _, system := range []string{host.MacOS, host.Windows} {
		m := hosttest.New(t)
		m.OS = system
		s := Server{Jail: launch.Jail{On: true}}
		s.Copy.Words = []string{"heron"}
		if c, err := Hold(t.Context(), m, s); c != nil || err == nil || !strings.Contains(err.Error(), "needs Linux") {
			t.Errorf("%s: got %v", system, err)
		}
	}
}
