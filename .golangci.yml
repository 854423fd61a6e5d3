version: "2"
run:
  build-tags: [interop, bench]
  allow-parallel-runners: true
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
