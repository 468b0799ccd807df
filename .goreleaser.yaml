# goreleaser release --snapshot --clean builds everything into dist/, and publishes nothing.
version: 2
project_name: rowdock

before:
  hooks:
    - packaging/completions
    - sh -c "packaging/notices >THIRD-PARTY-NOTICES"

builds:
  - main: ./cmd/rowdock
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/rowdock/rowdock/internal/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files: [LICENSE, THIRD-PARTY-NOTICES, README.md, CHANGELOG.md, docs, packaging/alerts.yaml, completions,
            examples/*.md, examples/*.csv, examples/*.jsonl, examples/schema.sql, examples/*.yaml]

nfpms:
  - formats: [deb]
    description: Loads files, HTTP documents and broker messages into SQL databases, exactly once
    maintainer: The Rowdock authors
    license: Apache-2.0
    section: database
    dependencies: [passwd]
    recommends: [ca-certificates]
    contents:
      - {src: packaging/rowdock.service, dst: /usr/lib/systemd/system/rowdock.service}
      - {src: packaging/rowdock.yaml, dst: /etc/rowdock/rowdock.yaml, type: config|noreplace}
      - {src: packaging/environment, dst: /etc/rowdock/environment, type: config|noreplace, file_info: {mode: 0600}}
      - {src: packaging/alerts.yaml, dst: /usr/share/rowdock/alerts.yaml}
      - {src: docs/rowdock.schema.json, dst: /usr/share/rowdock/rowdock.schema.json}
      - {src: docs/*.md, dst: /usr/share/doc/rowdock/}
      - {src: LICENSE, dst: /usr/share/doc/rowdock/copyright}
      - {src: THIRD-PARTY-NOTICES, dst: /usr/share/doc/rowdock/THIRD-PARTY-NOTICES}
      - {src: completions/rowdock.bash, dst: /usr/share/bash-completion/completions/rowdock}
      - {src: completions/rowdock.zsh, dst: /usr/share/zsh/vendor-completions/_rowdock}
      - {src: completions/rowdock.fish, dst: /usr/share/fish/vendor_completions.d/rowdock.fish}
    scripts:
      postinstall: packaging/postinst
      preremove: packaging/prerm

changelog:
  disable: true # it is in CHANGELOG.md
