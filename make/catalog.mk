# Real tarballs for the tests' own npm registry. npm fetches them here, since the tests run without a network.
TARBALL_LIST := e2e/testdata/npm/registry/tarballs.txt

.PHONY: tarballs
tarballs: .tools/tarballs/.packed

.tools/tarballs/.packed: $(TARBALL_LIST)
	mkdir -p $(@D)
	npm pack --ignore-scripts --silent --pack-destination $(@D) $$(cat $(TARBALL_LIST))
	touch $@

TEST_NEEDS += tarballs

CATALOG := internal/model/catalog/catalog.json
# Some servers need Node 24.
MEASURING_NODE := $(TOOLS)/node-24/bin/node

.PHONY: measure-catalog test-measure
# Installs and starts every npm entry, or those in NAMES, and rewrites the catalog.
measure-catalog: $(MEASURING_NODE)
	nice go run ./packaging/measure -node $< $(CATALOG) $(NAMES)

test-measure:
	MCPVET_TEST_MEASURE=1 go test ./packaging/measure
