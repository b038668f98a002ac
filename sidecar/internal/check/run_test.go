package check

import (
	"strings"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

func exited(command string, code int) *chat.Tool {
	return &chat.Tool{Kind: chat.ToolShell, Status: chat.StatusCompleted, Command: command, ExitCode: &code}
}

func described(runs []Run) string {
	signs := map[Outcome]string{Unknown: "?", Passed: "+", Failed: "-"}
	return strings.Join(lists.Map(runs, func(run Run) string { return signs[run.Outcome] + run.Name }), ", ")
}

func TestNames(t *testing.T) {
	for name, commands := range map[string][]string{
		"go test": {
			"go test ./...", "CGO_ENABLED=0 go test -run 'A|B' ./pkg 2>&1", "go -C api test", "time timeout -k 5 60s env A=b go test",
			`C:\Go\bin\go.exe test .\...`, `"C:\Program Files\Go\bin\go.exe" test`, "bash -lc 'cd api && go test'", "mise exec go@1 -- go test",
			"cat > a_test.go <<'EOF' && go test\nnpm test\nEOF",
		},
		"golangci-lint run": {"./bin/golangci-lint run --fix", "go tool golangci-lint run", "go run example.com/cmd/golangci-lint@v2 run"},
		"pytest": {
			"python3.12 -m pytest -n 4", "uv run --with x pytest tests/a.py", "poetry run python -m pytest", `.venv\Scripts\pytest.exe -k list`,
			"docker compose -f ci.yml run --rm -e A=b web pytest", "docker exec -it web sh -c 'pytest -q'", "coverage run -m pytest",
		},
		"npm test":                      {"npm test", "npm run test -- --watchAll=false", "npm --prefix web test", "npm.cmd test"},
		"npm run lint":                  {"npm run lint", "npm run-script -s lint", "npm run -w web lint"},
		"npm run ci":                    {"npm run ci"},
		"pnpm typecheck":                {"pnpm --filter web typecheck", "pnpm -r run typecheck"},
		"yarn build":                    {"yarn build", "yarn run build", "yarn workspace web build"},
		"vitest":                        {"npx -y vitest@3 run", "pnpm --filter web exec vitest run", "yarn vitest", "node_modules/.bin/vitest"},
		"prettier":                      {"npx prettier --check ."},
		"cargo clippy":                  {"cargo +nightly clippy -- -D warnings"},
		"cargo fmt":                     {"cargo fmt --all -- --check"},
		"rspec":                         {"bundle exec rspec spec/a_spec.rb:3"},
		"rails test":                    {"bin/rails test"},
		"gradle :app:testDebugUnitTest": {"./gradlew clean :app:testDebugUnitTest", `.\gradlew.bat :app:testDebugUnitTest`},
		"gradle build":                  {"gradle build --offline"},
		"mvn install":                   {"./mvnw -q clean install"},
		"dotnet test":                   {"dotnet test App.sln"},
		"artisan test":                  {"php artisan test"},
		"phpunit":                       {"vendor/bin/phpunit"},
		"swift build":                   {"swift build"},
		"mix test":                      {"MIX_ENV=test mix test"},
		"cmake":                         {"cmake --build build -j 4"},
		"make":                          {"make", "make -j8 -C build", "make -j 8 CC=clang"},
		"make e2e":                      {"make -j e2e", "make clean e2e"},
		"make lint test":                {"make lint test"},
		"mise run test:ci":              {"mise run test:ci", "mise test:ci"},
		"nx run-many test":              {"npx nx run-many -t test"},
		"bazel test":                    {"bazelisk test //..."},
		"test.sh":                       {"./scripts/test.sh", "bash -x scripts/test.sh fast"},
		"test_tax.py":                   {"python test_tax.py"},
		".ci/run":                       {".ci/run"},
	} {
		for _, command := range commands {
			if got := described(RunsOf(chat.SourceCLI, exited(command, 0))); got != "+"+name {
				t.Errorf("%s: got %q, want +%s", command, got, name)
			}
		}
	}
}

func TestWhatIsNoCheck(t *testing.T) {
	for _, command := range []string{
		"", `git commit -m "make test; go test"`, "git commit -m \"$(cat <<'EOF'\ngo test ./...\nEOF\n)\"", "cat <<EOF\npytest\nEOF", "echo npm test",
		"grep -r pytest .", "cat scripts/test.sh", "test -f a", "which pytest", "command -v pytest", "# go test", "f() { go test; }",
		"pytest --help", "go test -list .", "pytest --collect-only", "tsc --version", "make -n test", "jest --watch", "tsc -w", "npm run test:watch",
		"npm ci", "npm install jest", "pnpm add -D vitest", "pip install pytest", "go install example.com/staticcheck@latest", "npx playwright install",
		"make clean", "make install", "make test-setup", "mise run fmt", "prettier --write .", "gofmt -l .", "cargo fmt", "docker build .", "cmake -B build",
		"go run . test", "python -c pytest", "python check_rows.py", "bash -n test.sh", "/tmp/test.sh", "./app-test", "golangci-lint version", "npm", "yarn",
	} {
		if got := described(RunsOf(chat.SourceCLI, exited(command, 0))); got != "" {
			t.Errorf("%s: got %q", command, got)
		}
	}
}

func TestWhatAStatusProves(t *testing.T) {
	for _, test := range []struct{ command, zero, other string }{
		{"cd a && export B=c && make && echo ok", "+make", "-make"},
		{"tsc && jest", "+tsc, +jest", "-tsc && jest"},
		{"npm install && jest", "+jest", "-npm install && jest"},
		{"a && b && c && d && jest", "+jest", "-jest && …"},
		{"tsc; jest", "?tsc, +jest", "?tsc, -jest"},
		{"tsc && jest | tail", "+tsc, ?jest", "-tsc, ?jest"},
		{"jest | grep FAIL", "?jest", "?jest"},
		{"set -o pipefail; jest 2>&1 | tee log", "+jest", "-jest"},
		{"(set -o pipefail); jest | tail", "?jest", "?jest"},
		{"set -o pipefail; bash -c 'jest | tail'", "?jest", "?jest"},
		{"bash -euo pipefail -c 'jest | tail; echo ok'", "+jest", "-jest"},
		{"set -e\ntsc\njest\necho ok", "+tsc, +jest", "-tsc && jest"},
		{"set -e; set +e; jest; echo ok", "?jest", "?jest"},
		{"set -e; tsc && jest; echo ok", "?tsc, ?jest", "?tsc, -jest"},
		{"set -e; { tsc && jest; }; echo ok", "?tsc, ?jest", "?tsc, -jest"},
		{"set -e; (tsc; jest) && echo ok", "?tsc, +jest", "?tsc, -jest"},
		{"set -e; cd a && jest & echo ok", "?jest", "?jest"},
		{"jest || true", "?jest", "?jest"},
		{"jest && echo yes || echo no", "?jest", "?jest"},
		{"test -f done || jest", "?jest", "-jest"},
		{"jest || { echo no; exit 1; }; echo ok", "+jest", "-jest"},
		{"test -f a && { jest || exit 1; }; echo ok", "?jest", "-jest"},
		{"tsc && jest || exit 1; echo ok", "+tsc, +jest", "-tsc && jest"},
		{"(jest || exit 1); echo ok", "?jest", "?jest"},
		{"jest; exit $?", "+jest", "-jest"},
		{"jest; exit 0", "?jest", "?jest"},
		{"test -f a || exit 0; jest", "?jest", "-jest"},
		{"trap 'exit 0' EXIT; jest", "?jest", "-jest"},
		{"jest &", "?jest", "?jest"},
		{"! jest", "?jest", "?jest"},
		{"if jest; then tsc; fi", "?jest, ?tsc", "?jest, ?tsc"},
		{"for a in b c; do jest $a; done", "?jest", "?jest"},
		{`echo "$(jest)"`, "?jest", "?jest"},
		{"ls | xargs jest", "?jest", "?jest"},
		{"docker run -d image jest", "?jest", "?jest"},
		{"flake8 --exit-zero", "?flake8", "-flake8"},
		{"jest -u", "?jest", "-jest"},
		{"jest; if ($LASTEXITCODE -ne 0) { exit 1 }", "?jest", "?jest"},
		{`cmd /c "jest & echo ok"`, "?jest", "?jest"},
		{"jest | Select-Object -Last 5", "?jest", "?jest"},
	} {
		for code, want := range []string{test.zero, test.other} {
			if got := described(RunsOf(chat.SourceCLI, exited(test.command, code))); got != want {
				t.Errorf("%s, exit %d: got %q, want %q", test.command, code, got, want)
			}
		}
	}
}

func TestACallsStatus(t *testing.T) {
	for _, test := range []struct {
		source chat.Source
		tool   chat.Tool
		want   string
	}{
		{chat.SourceIDE, chat.Tool{Status: chat.StatusCompleted}, "+make"},
		{chat.SourceIDE, chat.Tool{Status: chat.StatusCompleted, Arguments: `{"isBackground":false}`}, "+make"},
		{chat.SourceIDE, chat.Tool{Status: chat.StatusCompleted, Arguments: `{"cwd":1,"is_background":true}`}, "?make"},
		{chat.SourceCLI, chat.Tool{Status: chat.StatusCompleted}, "?make"},
		{chat.SourceIDE, chat.Tool{Status: chat.StatusLoading}, "?make"},
		{chat.SourceIDE, chat.Tool{}, "?make"},
		{chat.SourceCLI, chat.Tool{Status: chat.StatusError}, "-make"},
		{chat.SourceIDE, chat.Tool{Status: chat.StatusError, ExitCode: new(0)}, "?make"},
		{chat.SourceIDE, chat.Tool{Status: chat.StatusCancelled}, ""},
		{chat.SourceIDE, chat.Tool{Status: chat.StatusCompleted, Decision: chat.DecisionRejected}, ""},
	} {
		test.tool.Kind, test.tool.Command = chat.ToolShell, "make"
		if got := described(RunsOf(test.source, &test.tool)); got != test.want {
			t.Errorf("%s %+v: got %q, want %q", test.source, test.tool, got, test.want)
		}
	}
}

func TestCommandIsTheChecksOwnWords(t *testing.T) {
	runs := RunsOf(chat.SourceCLI, exited("cd api && A=b timeout 9 go vet >log && go test \\\n  -run 'A|B' ./... 2>&1", 1))
	if want := "go vet && go test -run 'A|B' ./..."; len(runs) != 1 || runs[0].Command != want {
		t.Errorf("got %+v, want %q", runs, want)
	}
}

func TestHugeCommandsStayQuick(t *testing.T) {
	for _, piece := range []string{
		"(", "{ ", "$(", `"$(`, "${a:-", "$((", "if ", "! ", "a[", "make && ", "make | ", "make;", "env ", "cd a;", "bash -c ", "-a b ", "a/", "<<A ", "`",
	} {
		began := time.Now()
		review(oneTurn(strings.Repeat(piece, 300_000/len(piece)), "pytest "+strings.Repeat(piece, 20_000/len(piece))+"make -> 1"))
		if took := time.Since(began); took > 10*time.Second {
			t.Errorf("%q took %v", piece, took)
		}
	}
}

func FuzzRunsOf(f *testing.F) {
	for _, seed := range []string{
		"cd a && go test ./... | tail", "set -e; { make || exit 1; } &", "bash -c 'npx --filter'", "cmd /c", "time", "yarn workspace a", "A=$(make) <<B\nB", "coproc make",
	} {
		f.Add(seed, 1)
	}
	f.Fuzz(func(t *testing.T, command string, code int) {
		for _, run := range RunsOf(chat.SourceIDE, exited(command, code)) {
			if run.Name == "" || strings.Contains(run.Name+run.Command, "\n") || code != 0 && run.Outcome == Passed {
				t.Errorf("got %+v", run)
			}
		}
		review(oneTurn(command + " -> 1"))
	})
}
