version: "2"

linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    depguard:
      rules:
        engine:
          files: ["**/internal/engine/**", "!$test"]
          deny:
            # The final slash lets the interfaces in, and keeps their implementations out.
            - pkg: github.com/rowdock/rowdock/internal/store/
              desc: the engine knows no SQL dialect
            - pkg: github.com/rowdock/rowdock/internal/format/
              desc: the engine knows no format
            - pkg: github.com/rowdock/rowdock/internal/source/
              desc: the engine knows no source
        stores:
          files: ["**/internal/store/**", "!$test"]
          deny:
            - pkg: github.com/rowdock/rowdock/internal/source
              desc: a store knows no source
            - pkg: github.com/rowdock/rowdock/internal/format
              desc: a store knows no format
            - pkg: github.com/rowdock/rowdock/internal/engine
              desc: the engine calls the stores, never the reverse
            - pkg: github.com/rowdock/rowdock/internal/ledger
              desc: the ledger is written once, above the stores
        writers:
          files: ["**/internal/message/**", "**/internal/ledger/**", "**/internal/document/**", "**/internal/query/**", "**/internal/feed/**"]
          deny:
            - pkg: github.com/rowdock/rowdock/internal/store/
              desc: what is written once knows no one database
            - pkg: github.com/rowdock/rowdock/internal/source
              desc: sources call it, never the reverse
            - pkg: github.com/rowdock/rowdock/internal/serv
              desc: the service calls it, never the reverse
        service:
          files: ["**/internal/service/**", "**/internal/source/**"]
          deny:
            - pkg: github.com/rowdock/rowdock/internal/server
              desc: an instance does not know how it is called
            - pkg: github.com/rowdock/rowdock/internal/cli
              desc: an instance does not know how it is called
        black-box:
          files: ["**/e2e/**", "**/bench/**", "**/internal/testdb/**"]
          list-mode: lax
          allow:
            - github.com/rowdock/rowdock/internal/testdb
          deny:
            - pkg: github.com/rowdock/rowdock
              desc: what checks the product shares no code with it
    misspell:
      locale: UK
      ignore-rules: [analyze, humanize, doub] # SQL's spelling, a package's name, and SQLite's
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: errorf
        - name: increment-decrement
        - name: indent-error-flow
        - name: package-comments
        - name: range
        - name: receiver-naming
        - name: superfluous-else
        - name: time-naming
        - name: unreachable-code
        - name: var-declaration
        - name: var-naming
  exclusions:
    presets:
      - std-error-handling
    rules:
      # A reader's end is io.EOF itself; an error that wraps it is a failure.
      - linters: [errorlint]
        source: '[=!]= io\.EOF'

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
