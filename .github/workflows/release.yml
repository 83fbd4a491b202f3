# A tag such as v1.2.3 becomes a GitHub release, and npm packages too if the variable PUBLISH_NPM is true.
name: release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  github:
    needs: test
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      # go.mod names the oldest Go that works, and a release needs the newest fixes.
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
          check-latest: true
          cache: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: make release
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist/npm
          if-no-files-found: error

  npm:
    needs: github
    if: vars.PUBLISH_NPM == 'true'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: npm
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      # The launcher goes last, so that nobody installs it before its binaries are there.
      - name: Publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          registry=${registry%/}
          echo "${registry#*:}/:_authToken=\${NPM_TOKEN}" >>~/.npmrc
          tag=latest
          if [[ $GITHUB_REF_NAME == *-* ]]; then tag=next; fi
          for package in ./platforms/*.tgz ./*.tgz; do
            npm publish "$package" --tag "$tag"
          done
