package check

import "strings"

// tool is a program, or a subcommand of one, that checks.
type tool struct {
	// needs are flags of which it must have one, as a formatter must have --check.
	needs string
	// idle are flags and first operands with which it checks nothing.
	idle string
	// lenient are flags with which a zero proves nothing.
	lenient string
	// quiet flags change only its output or pace, filters choose a part of its work, and extras add to it. Other
	// flags make it another check. One that ends in = takes a value.
	quiet, filters, extras string
	// valued are the other flags that take a value.
	valued string
	// tasks is how many of its operands may name a task, for a program that runs what a project defines.
	tasks int
	// alone means that such a program builds when it is given no task.
	alone bool
}

const anyNumber = 1 << 30

// everyTool has the flags that mean the same wherever they are found.
var everyTool = tool{
	idle:    "-h -help --help --version --list --list-tests --listTests --collect-only --dry-run --watch --watchAll --init --print-config --show-config --showConfig --ui",
	lenient: "--exit-zero --if-present --updateSnapshot --update-snapshots --snapshot-update --no-run",
	quiet: `-v -vv -vvv --verbose -q -qq --quiet --silent --color --colors --no-color --no-colors --no-progress --no-cache --coverage --no-coverage
		--reporter= --format= --output-format= --timeout= --jobs= --workers= --bail --fail-fast --no-fail-fast --fix --pretty --ci --run --runInBand
		--nocapture --watch --watchAll --no-watch`,
	filters: "--filter= --grep= --testNamePattern= --testPathPattern= --testPathPatterns= --tests= -run= -k=",
}

var tools = byName(map[string]tool{
	"go test": {
		idle: "-list -n", lenient: "-c -update", filters: "-run= -skip= -short", extras: "-race -tags=", valued: "-C= -bench= -fuzz= -fuzztime= -benchtime=",
		quiet: "-count= -timeout= -json -cover -coverprofile= -covermode= -coverpkg= -failfast -p= -parallel= -benchmem",
	},
	"go build, go vet": {idle: "-n", quiet: "-o=", extras: "-race -tags=", valued: "-C= -ldflags="},
	"golangci-lint run": {
		lenient: "--issues-exit-code", filters: "--new --new-from-rev= --enable-only=", valued: "-c= --config=",
		quiet: "--out-format= --max-issues-per-linter= --max-same-issues=",
	},
	"staticcheck, govulncheck, gotestsum, revive, gosec, ginkgo": {idle: "version -version watch bootstrap generate"},

	"jest, vitest, mocha, ava": {idle: "watch dev list init", lenient: "-u", quiet: "--maxWorkers= --forceExit", filters: "-t= -g=", valued: "-c= --config="},
	"tsc, vue-tsc, tsgo":       {idle: "-w -v", quiet: "--noEmit", valued: "-p= --project="},
	"node":                     {needs: "--test", filters: "--test-name-pattern="},
	"playwright test":          {lenient: "-u", filters: "-g= --project=", valued: "-c= --config="},
	"eslint, oxlint, stylelint, markdownlint, markdownlint-cli2, svelte-check, biome check, biome lint, biome ci, cypress run":                     {idle: "-v", valued: "-c= --config= --ext= --max-warnings="},
	"bun test, deno test, deno lint, deno check, next build, next lint, vite build, astro check, astro build, ng test, ng build, ng lint, webpack": {idle: "serve", filters: "-t="},

	"pytest": {
		idle: "-V --co --fixtures --markers", filters: "-k= -m= --lf --last-failed --deselect= --ignore=", valued: "-c= -p= -o= -W=",
		quiet: "-x -s -xv -xvs -xsv -vs -sv -vx -xq -ra -rA -n= --tb= --maxfail= --durations= --no-header --disable-warnings --cov --cov-report= --no-cov",
	},
	"unittest, manage.py test, manage.py check": {filters: "-k=", valued: "-s= -p="},
	"tox, nox": {idle: "-l list", valued: "-e= -s="},
	"ruff check, mypy, pyright, basedpyright, ty check, flake8, pylint, bandit":        {idle: "-V", quiet: "--statistics", valued: "--select= --config="},
	"pre-commit run, py_compile, compileall, uv build, poetry build, mkdocs build":     {},
	"prettier, black, isort, ruff format, cargo fmt, rustfmt, deno fmt, dotnet format": {needs: "--check --check-only --verify-no-changes"},
	"mix format, terraform fmt": {needs: "--check-formatted -check"},

	"cargo test, cargo nextest run, cargo check, cargo clippy, cargo build, cargo bench": {
		filters: "-p= --package= --test= --lib --bin= --exact", extras: "--workspace --all --all-targets", valued: "--features= --manifest-path= --target= -D= -A= -W=",
	},
	"rspec, rubocop, standardrb, rails test, cucumber, brakeman, srb tc": {filters: "-e= --example= -n="},

	"dotnet test, dotnet build, msbuild":                                                         {quiet: "--no-restore --no-build --nologo --logger= --verbosity= -v=", valued: "-c="},
	"phpunit, pest, phpstan, psalm, phpcs, artisan test":                                         {},
	"swift test, swift build, swiftlint, dart test, dart analyze, flutter test, flutter analyze": {idle: "version rules"},
	"xcodebuild": {idle: "-list -version -showsdks -showBuildSettings -showdestinations -resolvePackageDependencies", valued: "-scheme= -destination= -project= -workspace="},
	"mix test, mix compile, mix credo, mix dialyzer":     {filters: "--only= --failed"},
	"ctest, meson test, meson compile":                   {idle: "-N --show-only", quiet: "--output-on-failure -j= -V", filters: "-R=", valued: "--test-dir= -C="},
	"cmake":                                              {needs: "--build", idle: "clean install", quiet: "-j= --parallel", valued: "--build="},
	"bazel test, bazel build, zig build, zig test":       {quiet: "--test_output=", filters: "--test_filter="},
	"clang-tidy, cppcheck, ktlint, detekt, bats":         {},
	"shellcheck, actionlint, hadolint, yamllint, tflint": {},
	"terraform validate, buf lint, helm lint":            {},

	"make, ninja": {tasks: anyNumber, alone: true, idle: "-n --just-print -q -p -t", lenient: "-i --ignore-errors", quiet: "-j= -s -k -B --no-print-directory", valued: "-C= -f="},
	"gradle": {
		tasks: anyNumber, idle: "-m -t --continuous", lenient: "-x --exclude-task", valued: "-p= -x= --exclude-task=",
		quiet: "--info -i --stacktrace --no-daemon --console= --offline --continue --rerun-tasks",
	},
	"mvn":                      {tasks: anyNumber, lenient: "-fn --fail-never -DskipTests -Dmaven.test.skip -Dmaven.test.failure.ignore", quiet: "-B -e -ntp -o -T=", filters: "-Dtest= -pl=", valued: "-f= -P="},
	"task, rake, sbt, mage":    {tasks: anyNumber, idle: "-n --dry -l -T -w --summary", valued: "-d= --dir="},
	"turbo, turbo run":         {tasks: anyNumber, idle: "--dry"},
	"just, mise, mise run":     {tasks: 1, idle: "-n -l -s --show", valued: "-C= -f= --justfile="},
	"nx, nx run, lerna run":    {tasks: 1, valued: "--scope="},
	"nx run-many, nx affected": {tasks: anyNumber, filters: "-p= --projects="},
	"npm, npm run, pnpm, pnpm run, yarn, yarn run, bun run, deno task, composer, composer run": {
		tasks: 1, lenient: "-u", quiet: "-s", filters: "-t=", valued: "--filter= -F= -w= --workspace= -C= --dir= --cwd= --prefix=",
	},
})

// programs are those of the tools.
var programs = func() map[string]bool {
	programs := map[string]bool{}
	for name := range tools {
		program, _, _ := strings.Cut(name, " ")
		programs[program] = true
	}
	return programs
}()

// The words of which the names of tasks and scripts are made.
var (
	checkWords = setOf(`test tests spec specs e2e unit integration smoke lint linter check checks typecheck types tsc vet verify validate ci
		build compile assemble race bench coverage clippy pytest jest vitest eslint mypy rubocop detekt ktlint checkstyle phpstan precommit`)
	errandWords = setOf(`watch clean install setup teardown init serve server start stop up down open ui list help update gen generate
		cleanup harness create seed reset deploy publish push report`)
)
