# Every target does its own set-up. Tools are installed at pinned versions under .tools/.
TOOLS := $(CURDIR)/.tools
FUNCTIONS := apply enforce drift
GO_BUILD := CGO_ENABLED=0 go build -trimpath -ldflags='-s -w'

GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := $(TOOLS)/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint
RIE_VERSION := v0.0.0-20261030222936-bef5c4ba774d
RIE := $(TOOLS)/rie-$(RIE_VERSION)/aws-lambda-rie

.DEFAULT_GOAL := build
.PHONY: demo build functions-amd64 functions-arm64 test race lint clean

include $(wildcard mk/*.mk)

demo:
	@go run ./cmd/ngkeeper demo

build: functions-amd64 functions-arm64
	$(GO_BUILD) -o dist/ngkeeper ./cmd/ngkeeper

functions-amd64 functions-arm64: functions-%:
	for f in $(FUNCTIONS); do \
		GOOS=linux GOARCH=$* $(GO_BUILD) -tags lambda.norpc -o dist/$*/$$f/bootstrap ./functions/$$f || exit; \
	done

test: functions-amd64 synth $(RIE) $(OUTSIDE)
	GOGC=400 AWS_EC2_METADATA_DISABLED=true NGKEEPER_TEST_RIE=$(RIE) NGKEEPER_TEST_NODE_MODULES=$(OUTSIDE) go test ./...

race:
	AWS_EC2_METADATA_DISABLED=true go test -race ./shared/internal/sim/rig

lint: $(GOLANGCI_LINT)
	@unformatted=$$(gofmt -l $$(git ls-files -co --exclude-standard '*.go')); \
		test -z "$$unformatted" || { echo "run gofmt -w on: $$unformatted"; exit 1; }
	go vet -tags interop,bench ./...
	$(GOLANGCI_LINT) run

clean:
	rm -rf dist

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)

$(RIE):
	GOBIN=$(@D) go install github.com/aws/aws-lambda-runtime-interface-emulator/cmd/aws-lambda-rie@$(RIE_VERSION)
