# Real tarballs for the tests' own npm registry. npm fetches them here, since the tests run without a network.
TARBALL_LIST := e2e/testdata/npm/registry/tarballs.txt

.PHONY: tarballs
tarballs: .tools/tarballs/.packed

.tools/tarballs/.packed: $(TARBALL_LIST)
	mkdir -p $(@D)
	npm pack --ignore-scripts --silent --pack-destination $(@D) $$(cat $(TARBALL_LIST))
	touch $@

TEST_NEEDS += tarballs
