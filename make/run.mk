# The official conformance suite needs Node 24. Its npm set holds the client scenarios too.
NODE_24 := $(TOOLS)/node-24/bin/node
CONFORMANCE := e2e/testdata/npm/extra-conformance/node_modules/.package-lock.json

CI_TOOLS += $(NODE_24)
TEST_NEEDS += $(CONFORMANCE)

$(NODE_24):
	micromamba create -q -y -p $(dir $(@D)) -c conda-forge nodejs=24

.PHONY: conformance-tools
conformance-tools: $(NODE_24) $(CONFORMANCE)
