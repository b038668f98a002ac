export CGO_ENABLED := 0

VERSION := $(shell sed -n 's/^  "version": "\(.*\)",$$/\1/p' extension/package.json 2>/dev/null)

.PHONY: build
build:
	go build $(if $(VERSION),-ldflags '-X main.version=$(VERSION)') -o bin/backstory$(shell go env GOEXE) ./sidecar
