export CGO_ENABLED := 0

VERSION := $(shell sed -n 's/^  "version": "\(.*\)",$$/\1/p' extension/package.json)
EXE := $(shell go env GOEXE)
BINARY := bin/backstory$(EXE)

# A golangci-lint 2 on PATH is used. Otherwise this version is built, once.
LINT_VERSION := v2.12.2
LINT_BUILT := .tools/golangci-lint-$(LINT_VERSION)/golangci-lint$(EXE)
GOLANGCI_LINT ?= $(if $(shell golangci-lint help formatters >/dev/null 2>&1 && echo found),golangci-lint,$(LINT_BUILT))

# The conda prefixes that make e2e runs. Those that the user does not name are installed here.
export BACKSTORY_CODE_SERVER ?= $(CURDIR)/.tools/code-server
export BACKSTORY_GITEA ?= $(CURDIR)/.tools/gitea
# Gitea's prefix brings a recent git, which the tests of reftable need.
export GITTEST_PROGRAMS ?= $(wildcard $(BACKSTORY_GITEA)/bin/git)

NPM_PACKAGES := node_modules/.package-lock.json
RELEASE := extension/out/scripts/release.js

.PHONY: build install uninstall demo test lint race windows e2e e2e-tools bench generate vsix package publish clean $(RELEASE)

build:
	go build -ldflags '-X main.version=$(VERSION)' -o $(BINARY) ./sidecar

# Both take PREFIX, by default ~/.local, and DESTDIR.
install: build
install uninstall:
	@sh sidecar/install.sh $@ $(BINARY)

demo: build
	@go run ./sidecar/internal/dev/demo $(BINARY)

test: $(NPM_PACKAGES) build
	go test ./...
	npm test

lint: $(NPM_PACKAGES) $(filter $(LINT_BUILT),$(GOLANGCI_LINT))
	$(GOLANGCI_LINT) run --build-tags gitea,wine ./...
	GOOS=linux go vet -tags gitea,wine ./...
	GOOS=darwin go vet -tags gitea ./...
	GOOS=windows go vet ./...
	npm run lint
	npm run typecheck

# The race detector needs cgo, and so a C compiler.
race:
	CGO_ENABLED=1 go test -race -timeout 30m ./...

# Runs the Windows build under Wine, on Linux.
windows:
	go test -tags wine -count 1 -timeout 30m ./sidecar/internal/dev/wine

e2e: e2e-tools vsix
	BACKSTORY_VSIX="$(CURDIR)/dist/backstory-$(VERSION)-$$(node -p "process.platform + '-' + process.arch").vsix" npm run e2e
	go test -tags gitea -count 1 -run Gitea ./sidecar/...

e2e-tools:
	@$(call conda,code-server,BACKSTORY_CODE_SERVER)
	@$(call conda,gitea,BACKSTORY_GITEA)

bench: build
	go run ./sidecar/internal/dev/bench
	go test -p 1 -run '^$$' -bench . -benchtime 1x -timeout 1h ./...

generate:
	go run ./protocol/generate

vsix package publish: $(RELEASE)
	node $(RELEASE) $@

clean:
	rm -rf bin dist extension/dist extension/out

$(RELEASE): $(NPM_PACKAGES)
	npx esbuild extension/scripts/release.ts --bundle --platform=node --packages=external --log-level=warning --outfile=$@

# A node_modules that is a link belongs to another checkout, and npm ci would empty it.
$(NPM_PACKAGES): package-lock.json
	test -L node_modules || npm ci --no-audit --no-fund

$(LINT_BUILT):
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

# Installs the program $(1) from conda-forge, unless the prefix that the variable $(2) names has it.
conda = if [ -e "$($(2))/bin/$(1)" ]; then :; \
	elif [ "$($(2))" != "$(CURDIR)/.tools/$(1)" ]; then echo '$(2) has no bin/$(1). Correct it, or unset it to install $(1) in .tools.' >&2; exit 1; \
	elif command -v micromamba >/dev/null; then micromamba create --yes --quiet --prefix "$($(2))" --override-channels --channel conda-forge $(1); \
	else echo 'make e2e needs $(1). Install micromamba, or set $(2) to a conda prefix that has it.' >&2; exit 1; fi
