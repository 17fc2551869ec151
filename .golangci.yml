version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nilerr
    - unconvert
    - usetesting
    - wastedassign
  settings:
    depguard:
      # The import table of docs/architecture.md. Every rule that matches a file applies to it.
      # An entry is a prefix of import paths, or one path if it ends in $.
      rules:
        engine:
          files: ["**/goengine/**"]
          deny: [{ pkg: psaa/capi }, { pkg: psaa/cmd }, { pkg: psaa/proto }]
        subpackages:
          files: ["**/goengine/*/**", "!**/goengine/internal/pipeline/*", "!$test"]
          deny: [{ pkg: psaa/goengine$ }, { pkg: psaa/goengine/internal/pipeline }, { pkg: psaa/goengine/internal/agreement }]
        calculations:
          files: ["**/goengine/{chip,fold,background,expression,detection,quality,report,analysis,assess}/**", "!$test"]
          deny:
            - pkg: psaa/goengine/affy
            - pkg: psaa/goengine/internal/fileio
            - pkg: psaa/goengine/internal/rdata
            - pkg: psaa/goengine/internal/sqlite
        front-ends:
          files: ["**/capi/**", "**/cmd/psaa/**", "!$test"]
          deny:
            - pkg: psaa/goengine/background
            - pkg: psaa/goengine/detection
            - pkg: psaa/goengine/expression
            - pkg: psaa/goengine/quality
            - pkg: psaa/goengine/report
        # Each of the following packages may import only what it lists.
        cel:
          <<: &allowlist { list-mode: lax, deny: [{ pkg: psaa/ }] }
          files: ["**/goengine/affy/cel/*.go", "!$test"]
          allow: [&table psaa/goengine/table, &utilities psaa/goengine/internal/, psaa/goengine/chip]
        annotation:
          <<: *allowlist
          files: ["**/goengine/affy/annotation/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/affy/rpackage]
        rpackage:
          <<: *allowlist
          files: ["**/goengine/affy/rpackage/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip]
        lookup:
          <<: *allowlist
          files: ["**/goengine/affy/lookup/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/affy/rpackage, psaa/goengine/genes]
        affy:
          <<: *allowlist
          files: ["**/goengine/affy/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/affy/]
        genes:
          <<: *allowlist
          files: ["**/goengine/genes/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/affy/rpackage]
        samplesheet:
          <<: *allowlist
          files: ["**/goengine/samplesheet/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/affy/cel]
        fetch:
          <<: *allowlist
          files: ["**/goengine/fetch/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/affy/cel, psaa/goengine/affy/lookup, psaa/goengine/affy/rpackage, psaa/goengine/genes, psaa/goengine/samplesheet, psaa/goengine/textio, psaa/goengine/atomicfile]
        background:
          <<: *allowlist
          files: ["**/goengine/background/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip]
        models:
          <<: *allowlist
          files: ["**/goengine/background/*/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/fold, psaa/goengine/background$, psaa/goengine/background/combined/internal/]
        stages:
          <<: *allowlist
          files: ["**/goengine/background/combined/internal/*/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/background/combined/internal/shrinkage]
        estimate-consumers:
          <<: *allowlist
          files: ["**/goengine/{expression,detection}/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/background$, psaa/goengine/spill]
        robust:
          <<: *allowlist
          files: ["**/goengine/expression/robust/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/background$, psaa/goengine/expression$, psaa/goengine/spill]
        quality:
          <<: *allowlist
          files: ["**/goengine/quality/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/background$, psaa/goengine/background/rma, psaa/goengine/spill]
        report:
          <<: *allowlist
          files: ["**/goengine/report/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/quality]
        pipeline:
          <<: *allowlist
          files: ["**/goengine/internal/{pipeline,agreement}/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/chip, psaa/goengine/fold, psaa/goengine/background$]
        leaves:
          <<: *allowlist
          files: ["**/goengine/{chip,fold,table,textio,spill,atomicfile}/*.go", "**/goengine/internal/{cache,delimited,fileio,memory,parallel,processor,rdata,sqlite,stats,vec}/*.go", "!$test"]
          allow: [*table, *utilities, psaa/goengine/atomicfile]
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
run:
  allow-parallel-runners: true
