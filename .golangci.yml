version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - misspell
    - nilnesserr
    - nolintlint
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    # The direction of imports, as docs/dev/architecture.md draws it. Tests may import anything.
    depguard:
      rules:
        # Each layer lists all that it may import of ours. A $ leaves out the packages below that one.
        foundations:
          files: ["**/protocol/*.go", "**/gitlink/*.go", "**/internal/{advice,bug,chat,clock,garbage,lists,location,markup,shellsyntax,sqlfile}/*.go", "!$test"]
          list-mode: lax
          deny: &ours
            - { pkg: backstory/, desc: "data flows one way; see docs/dev/architecture.md" }
        pure-rules:
          files: ["**/internal/{blame,check,link}/*.go", "!$test"]
          list-mode: lax
          deny:
            - { pkg: backstory/, desc: "data flows one way; see docs/dev/architecture.md" }
            - { pkg: database/sql, desc: "the linker fetches what these rules need" }
            - { pkg: os, desc: "the linker fetches what these rules need" }
          allow:
            - &gitlink backstory/gitlink$
            - &blame backstory/sidecar/internal/blame$
            - &check backstory/sidecar/internal/check$
            - &chat backstory/sidecar/internal/chat$
            - &lists backstory/sidecar/internal/lists$
            - &location backstory/sidecar/internal/location$
            - &shellsyntax backstory/sidecar/internal/shellsyntax$
        readers:
          files: ["**/internal/source/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - *chat
            - *lists
            - *location
            - &protocol backstory/protocol$
            - *shellsyntax
            - &clock backstory/sidecar/internal/clock$
            - &sqlfile backstory/sidecar/internal/sqlfile$
            - backstory/sidecar/internal/source
        index:
          files: ["**/internal/index/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow:
            - *blame
            - &bug backstory/sidecar/internal/bug$
            - *chat
            - *lists
            - *location
            - *protocol
            - &advice backstory/sidecar/internal/advice$
            - *sqlfile
            - &index backstory/sidecar/internal/index
            - &link backstory/sidecar/internal/link$
            - &source backstory/sidecar/internal/source$
        ingest:
          files: ["**/internal/ingest/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*chat, *clock, *index, *lists, *source, *bug]
        linker:
          files: ["**/internal/linker/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*advice, *blame, *bug, *chat, *check, *clock, *gitlink, *index, *link, *lists, *location, *protocol, *source]
        gate:
          files: ["**/internal/{outbound,redact}/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*advice, *chat, *lists, *location, &markup backstory/sidecar/internal/markup$, *protocol, backstory/sidecar/internal/redact]
        proxy:
          files: ["**/internal/proxy/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*advice, *protocol]
        ways-out:
          files: ["**/internal/{forge,opik,render}/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*advice, *blame, *chat, *check, *clock, *lists, *location, *markup, *protocol, &outbound backstory/sidecar/internal/outbound$, &render backstory/sidecar/internal/render$,
            backstory/sidecar/internal/proxy$]
        shared-by-use-cases:
          files: ["**/internal/{catalog,wire}/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*advice, *bug, *chat, *gitlink, *index, *lists, *location, *protocol, *source, &forge backstory/sidecar/internal/forge$,
            &ingest backstory/sidecar/internal/ingest$, &linker backstory/sidecar/internal/linker$]
        use-cases:
          files: ["**/internal/{attach,browse,doctor,opiksync,recall,review,usage}/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*advice, *blame, *bug, *chat, *check, *clock, *forge, *gitlink, *index, *ingest, *link, *linker, *lists, *location, *outbound, *protocol, *render, *source,
            backstory/sidecar/internal/catalog$, backstory/sidecar/internal/opik$, backstory/sidecar/internal/wire$]
        front-ends:
          files: ["**/internal/{cli,mcp,rpc}/**", "!$test"]
          list-mode: lax
          deny: *ours
          allow: [*advice, *chat, *lists, *location, *protocol,
            backstory/sidecar/internal/app$, backstory/sidecar/internal/mcp$, backstory/sidecar/internal/recall$, backstory/sidecar/internal/rpc$]

        # These hold for every package, also for one that no layer lists yet.
        agents:
          files: [$all, "!$test", "!**/internal/source/**", "!**/internal/app/wiring.go"]
          deny:
            - { pkg: backstory/sidecar/internal/source/, desc: "only app/wiring.go names an agent; use package source" }
        redactor:
          files: [$all, "!$test", "!**/internal/outbound/**"]
          deny:
            - { pkg: backstory/sidecar/internal/redact, desc: "text leaves through outbound.Gate" }
        shipped:
          files: [$all, "!$test", "!**/internal/dev/**"]
          deny:
            - { pkg: backstory/sidecar/internal/dev, desc: "nothing in dev ships" }
            - { pkg: backstory/gitlink/gittest, desc: "gittest does not ship" }
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # ST1005 forbids full sentences in errors, and ours are shown to people as they are.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1016, -ST1020, -ST1021, -ST1022, -QF1008]
  exclusions:
    presets:
      - std-error-handling
    paths:
      - node_modules

formatters:
  enable:
    - gofmt
  exclusions:
    paths:
      - node_modules

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
