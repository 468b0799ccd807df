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
    # Each package may import only those of ours that its rule allows, from the lowest layer to the highest.
    # A name that ends in $ is that package alone; one that ends in / is all below it.
    depguard:
      rules:
        leaves:
          files: ["**/internal/value/*.go", "**/internal/group/*.go", "**/internal/spool/*.go", "**/internal/state/*.go", "**/internal/webhook/*.go", "**/internal/console/*.go", "**/internal/server/express/*.go", "**/internal/source/debezium/*.go", "!$test"]
          list-mode: lax
          deny: &ours
            - pkg: github.com/rowdock/rowdock
              desc: it is not among the layers that .golangci.yml allows this package
        record:
          files: ["**/internal/record/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/value$
        expression:
          files: ["**/internal/expression/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/value$
        formats:
          files: ["**/internal/format/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/format/
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/spool$
            - github.com/rowdock/rowdock/internal/value$
        stores:
          files: ["**/internal/store/*.go", "**/internal/store/mysql/*.go", "**/internal/store/postgres/*.go", "**/internal/store/sqlite/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/value$
        connections:
          files: ["**/internal/handler/*.go", "**/internal/demo/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/store$
        document:
          files: ["**/internal/document/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/expression$
            - github.com/rowdock/rowdock/internal/format/json$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/value$
        engine-and-ledger:
          files: ["**/internal/engine/*.go", "**/internal/ledger/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/value$
        feed:
          files: ["**/internal/feed/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/ledger$
        mode:
          files: ["**/internal/mode/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/ledger$
            - github.com/rowdock/rowdock/internal/state$
        config:
          files: ["**/internal/config/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/format$
            - github.com/rowdock/rowdock/internal/format/fixed$
            - github.com/rowdock/rowdock/internal/ledger$
            - github.com/rowdock/rowdock/internal/mode$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/value$
            - github.com/rowdock/rowdock/internal/webhook$
        query:
          files: ["**/internal/query/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/config$
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/value$
        writers:
          files: ["**/internal/message/*.go", "**/internal/source/rejects/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/config$
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/engine$
            - github.com/rowdock/rowdock/internal/format$
            - github.com/rowdock/rowdock/internal/format/json$
            - github.com/rowdock/rowdock/internal/ledger$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/spool$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/value$
        file:
          files: ["**/internal/source/file/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/config$
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/engine$
            - github.com/rowdock/rowdock/internal/format$
            - github.com/rowdock/rowdock/internal/handler$
            - github.com/rowdock/rowdock/internal/ledger$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/spool$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/value$
        deferred:
          files: ["**/internal/mode/deferred/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/group$
            - github.com/rowdock/rowdock/internal/message$
        broker:
          files: ["**/internal/source/broker/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/config$
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/format$
            - github.com/rowdock/rowdock/internal/ledger$
            - github.com/rowdock/rowdock/internal/message$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/source/debezium$
            - github.com/rowdock/rowdock/internal/store$
        subscriptions:
          files: ["**/internal/source/nats/*.go", "**/internal/source/kafka/*.go", "**/internal/source/rabbitmq/*.go", "**/internal/source/folder/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/config$
            - github.com/rowdock/rowdock/internal/message$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/source/broker$
        service:
          files: ["**/internal/service/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/config$
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/feed$
            - github.com/rowdock/rowdock/internal/format$
            - github.com/rowdock/rowdock/internal/group$
            - github.com/rowdock/rowdock/internal/handler$
            - github.com/rowdock/rowdock/internal/ledger$
            - github.com/rowdock/rowdock/internal/message$
            - github.com/rowdock/rowdock/internal/mode$
            - github.com/rowdock/rowdock/internal/mode/deferred$
            - github.com/rowdock/rowdock/internal/query$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/source/
            - github.com/rowdock/rowdock/internal/spool$
            - github.com/rowdock/rowdock/internal/state$
            - github.com/rowdock/rowdock/internal/store$
        server:
          files: ["**/internal/server/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/config$
            - github.com/rowdock/rowdock/internal/console$
            - github.com/rowdock/rowdock/internal/document$
            - github.com/rowdock/rowdock/internal/feed$
            - github.com/rowdock/rowdock/internal/format$
            - github.com/rowdock/rowdock/internal/handler$
            - github.com/rowdock/rowdock/internal/ledger$
            - github.com/rowdock/rowdock/internal/message$
            - github.com/rowdock/rowdock/internal/mode$
            - github.com/rowdock/rowdock/internal/mode/deferred$
            - github.com/rowdock/rowdock/internal/query$
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/server/express$
            - github.com/rowdock/rowdock/internal/service$
            - github.com/rowdock/rowdock/internal/source/rejects$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/webhook$
        main:
          files: ["**/cmd/rowdock/*.go", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/cli$
        # cli puts the parts together, and so is the only one that knows each store.
        cli:
          files: ["**/internal/cli/*.go", "!$test"]
          deny:
            - pkg: github.com/rowdock/rowdock/internal/test
              desc: the product holds no test code
        # What checks the product shares no code with it.
        black-box:
          files: ["**/e2e/**", "**/bench/**", "**/internal/test*/**", "${base-path}/faults/**"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/test
        store-suite:
          files: ["**/internal/store/storetest/*.go"]
          list-mode: lax
          deny: *ours
          allow:
            - github.com/rowdock/rowdock/internal/record$
            - github.com/rowdock/rowdock/internal/store$
            - github.com/rowdock/rowdock/internal/testdb$
            - github.com/rowdock/rowdock/internal/value$
        # A new package imports nothing of ours until it has a rule, and a place in this list.
        unplaced:
          files:
            - "**/internal/**"
            - "!$test"
            - "!**/internal/{format,test*}/**"
            - "!**/internal/{cli,config,console,demo,document,engine,expression,feed,group,handler,ledger,message}/*.go"
            - "!**/internal/{mode,mode/deferred,query,record,server,server/express,service,spool,state,store,value,webhook}/*.go"
            - "!**/internal/source/{broker,debezium,file,folder,kafka,nats,rabbitmq,rejects}/*.go"
            - "!**/internal/store/{mysql,postgres,sqlite,storetest}/*.go"
          list-mode: lax
          deny: *ours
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
