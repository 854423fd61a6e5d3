GORELEASER_VERSION := 2.11.2
GORELEASER := $(TOOLS)/goreleaser-$(GORELEASER_VERSION)/bin/goreleaser
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := $(TOOLS)/actionlint-$(ACTIONLINT_VERSION)/actionlint

.PHONY: release actionlint

# A commit with a version tag is built as that version, and must be clean. Any other is a snapshot. Nothing is published.
release: $(GORELEASER) zips synth
	rm -rf dist/release
	$(GORELEASER) release --clean $(if $(shell git tag --points-at HEAD 'v[0-9]*'),,--snapshot)
	mkdir dist/release
	cp dist/goreleaser/*.tar.gz dist/goreleaser/*.zip dist/goreleaser/checksums.txt $(FUNCTIONS:%=dist/%.zip) $(TEMPLATE) dist/release

actionlint: $(ACTIONLINT)
	$(ACTIONLINT) .github/workflows/*.yml infra/github/*.yml

$(GORELEASER):
	$(call conda_install,goreleaser=$(GORELEASER_VERSION))

$(ACTIONLINT):
	GOBIN=$(@D) go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)
