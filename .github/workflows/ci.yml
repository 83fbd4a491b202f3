name: ci

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  quick:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: test -z "$(gofmt -l cmd internal packaging)"
      - name: Compile everything for the three systems, tests included
        run: for system in linux darwin windows; do GOOS=$system go vet -tags platforms ./...; done

  native:
    needs: quick
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    env:
      CGO_ENABLED: "0"
      MCPVET_TEST_BINARY: ${{ github.workspace }}/bin/mcpvet${{ matrix.os == 'windows-latest' && '.exe' || '' }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: go build -o "$MCPVET_TEST_BINARY" ./cmd/mcpvet
      - name: Smoke run, with the runner's own keychain
        run: MCPVET_TEST_KEYCHAIN=1 go test -count=1 -v -tags platforms ./e2e/native
      - name: Unit tests, which skip where they lack a Debian package
        if: ${{ !cancelled() }}
        run: CI='' go test -timeout 30m ./internal/...

  test:
    needs: quick
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # .ci/run installs Debian's packages. The tests make user and network namespaces, which an ordinary container
    # forbids, and they wait for orphaned servers to be reaped.
    container:
      image: node:20-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Let git read a checkout that the runner's user owns
        run: git config --system --add safe.directory '*'
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
          cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - name: Check every platform's files before a release
        if: github.ref_type == 'tag'
        run: make test-dist
