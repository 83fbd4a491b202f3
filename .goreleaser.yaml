# goreleaser checks the tag, writes the release notes and uploads. What it uploads is described once, in packaging/.
version: 2
project_name: mcpvet
dist: dist/goreleaser

before:
  hooks:
    - go run ./packaging -version {{ .Version }}

builds:
  - skip: true

checksum:
  disable: true

snapshot:
  version_template: "{{ .Version }}"

release:
  prerelease: auto
  extra_files:
    - glob: dist/mcpvet_*
    - glob: dist/checksums.txt
