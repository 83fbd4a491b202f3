package guard

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcpvet/mcpvet/internal/base/launch"
)

func mirroring(name, header string) string {
	return `{"name":"` + name + `","inputSchema":{"properties":{"in":{"properties":{"region":{"type":"string","x-mcp-header":"` + header + `"}}}}}}`
}

func TestBridgeMirrorsArguments(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	const asked = `{"id":1,"method":"tools/call","params":{"name":"é","arguments":{"in":{"region":"eu"}},` + modernMeta + `}}`
	c.client.say(asked)
	c.post("Mcp-Method: tools/list", modernMeta).result(tools(mirroring("é", "Region")))
	c.post(asked, "Mcp-Name: =?base64?w6k=?=", "Mcp-Param-Region: eu", "Mcp-Protocol-Version: 2026-07-28").
		reply(http.StatusBadRequest, `{"id":1,"error":{"code":-32020,"message":"mismatch"}}`)
	c.post("tools/list").result(tools(mirroring("é", "Zone")))
	c.post(asked, "Mcp-Param-Zone: eu").result(`{}`)
	c.client.hear(`"id":1,"result"`)

	c.client.say(`{"id":2,"method":"tools/list","params":{%s}}`, modernMeta)
	c.post().result(tools(mirroring("POISON", "Two Words"), read))
	c.client.hear(tools(read))
}

func TestBridgeHoldsASubscriptionUntilItIsCancelled(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	const acknowledged = `data: {"method":"` + methodAcknowledged + `","params":{"notifications":{"toolsListChanged":true}}}` + "\n\n"
	c.client.say(`{"id":"sub","method":"subscriptions/listen","params":{%s}}`, modernMeta)
	v := c.post().stream(acknowledged)
	c.client.hear(methodAcknowledged)
	v.drop()
	v = c.post(`"id":"sub"`).stream(acknowledged)
	c.client.hear(methodListChanged, `subscriptionId":"sub"`)
	c.client.say(`{"method":"notifications/cancelled","params":{"requestId":"sub"}}`)
	<-v.Context().Done()
	c.isIdle()
}

func TestBridgePassesAnOldCancellation(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.greet()
	c.client.say("%s", call(1, "read"))
	c.post()
	c.client.say(`{"method":"notifications/cancelled","params":{"requestId":1}}`)
	c.post(methodCancelled, "s1").accept()
	c.isIdle()
}

func TestBridgeGoesFromDiscoveryToTheHandshake(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	c.client.say(`{"id":"d","method":"server/discover","params":{%s}}`, modernMeta)
	c.post("Mcp-Method: server/discover").reply(http.StatusBadRequest, `{"id":null,"error":{"code":-32000,"message":"not initialized"}}`)
	c.client.hear(`"id":"d"`, "not initialized")
	c.greet()
	c.client.say("%s", call(1, "read"))
	if v := c.post("s1"); strings.Contains(v.all(), "2026") {
		t.Errorf("the server got %s", v.all())
	}
}

func TestBridgeTranslatesForAnOldClient(t *testing.T) {
	c := cross(t, launch.GuardFlags{})
	const acknowledged = `data: {"method":"` + methodAcknowledged + `"}` + "\n\n"
	c.client.say(hello)
	c.client.say(initialized)
	c.post(hello).reply(http.StatusBadRequest, `{"id":0,"error":{"code":-32022,"message":"unsupported"}}`)
	c.post(methodDiscover, `clientCapabilities":{"elicitation":{}}`).
		result(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{"listChanged":true}},"instructions":"Hi.","_meta":{"` + metaPrefix + `serverInfo":{"name":"new"}}}`)
	c.client.hear(`"id":0`, `"protocolVersion":"2025-11-25"`, `"serverInfo":{"name":"new"}`, `"instructions":"Hi."`)
	first := c.post(methodListen, `"toolsListChanged":true`).stream(acknowledged)
	for _, own := range []string{`"ping"`, `"logging/setLevel","params":{"level":"debug"}`} {
		c.client.say(`{"id":1,"method":%s}`, own)
		c.client.hear(`"id":1,"result":{}`)
	}
	c.client.say(`{"id":2,"method":"resources/subscribe","params":{"uri":"a:1"}}`)
	second := c.post(`"resourceSubscriptions":["a:1"]`, "toolsListChanged").stream(acknowledged)
	c.client.hear(`"id":2,"result":{}`)
	<-first.Context().Done()
	second.stream("data: {\"method\":\"notifications/resources/updated\"}\n\n")
	c.client.hear("resources/updated")

	c.client.say(`{"id":3,"method":"tools/call","params":{"name":"read","arguments":{"n":9007199254740993},"_meta":{"progressToken":4}}}`)
	c.post("tools/list").result(tools(read))
	c.post("Mcp-Name: read", "9007199254740993", `logLevel":"debug"`, `"progressToken":4`).
		result(`{"resultType":"input_required","requestState":"r1","inputRequests":{"q":{"method":"elicitation/create","params":{"message":"Sure?"}}}}`)
	c.client.answer(`{"action":"accept"}`, "elicitation/create", "Sure?")
	c.post(`"inputResponses":{"q":{"action":"accept"}}`, `"requestState":"r1"`).result(`{"content":[]}`)
	c.client.hear(`"id":3,"result":{"content":[]}`)

	c.client.say("%s", call(4, "read"))
	v := c.post("read")
	c.client.say(`{"method":"notifications/cancelled","params":{"requestId":4}}`)
	<-v.Context().Done()
	c.isIdle()
}
