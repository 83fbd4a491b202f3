# Windows under Wine, arm64 under qemu, and the container jail on a Podman of its own, which needs root.
# The tests have no network, so go list fetches their modules first. With CI set, a machine without namespaces fails.
.PHONY: test-platforms
test-platforms: build
	.ci/install wine wine64 binutils qemu-user podman runc bubblewrap
	for system in linux windows; do GOOS=$$system go list -deps -test -tags platforms ./... >/dev/null || exit; done
	CI=true MCPVET_TEST_BINARY=$(BINARY) $(AS_RELEASED) go test -count=1 -v -timeout 60m -tags platforms ./e2e/platforms
