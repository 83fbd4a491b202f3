REGISTRY_VERSION := 1.8.21
REGISTRY := $(TOOLS)/mcp-registry-$(REGISTRY_VERSION)/registry

# Search against the real registry server, on loopback. It needs PostgreSQL, and the first build takes minutes.
.PHONY: test-registry registry-server
test-registry: build registry-server
	MCPVET_TEST_BINARY=$(BINARY) MCPVET_TEST_REGISTRY=$(REGISTRY) go test -count=1 -tags registry -run TestRealRegistry ./e2e/choose

registry-server: $(REGISTRY)

$(REGISTRY):
	GOBIN=$(@D) go install github.com/modelcontextprotocol/registry/cmd/registry@v$(REGISTRY_VERSION)
