package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode"

	"golang.org/x/term"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
)

// terminal is what the commands share. Results go to stdout; progress and warnings go to stderr.
type terminal struct {
	version        string
	stdin          io.Reader
	stdout, stderr io.Writer

	cursorDir string
	json      bool

	started  bool
	service  *app.Service
	progress progressLine
	// outdated is the warning that was given, if the index could not be brought up to date.
	outdated atomic.Value
}

func (t *terminal) config() app.Config {
	if isTerminal(t.stderr) {
		t.progress.out = t.stderr
	}
	return app.Config{
		Version:   t.version,
		CursorDir: t.cursorDir,
		Warn:      t.warnOf,
		Progress:  t.progress.show,
	}
}

func (t *terminal) openService() (*app.Service, error) {
	if t.service == nil {
		service, err := app.NewService(t.config())
		if err != nil {
			return nil, err
		}
		t.service = service
	}
	return t.service, nil
}

func (t *terminal) close() {
	if t.service != nil {
		_ = t.service.Close()
	}
}

// sayf writes a line to stderr.
func (t *terminal) sayf(format string, args ...any) {
	t.progress.clear()
	_, _ = fmt.Fprintln(t.stderr, printable(fmt.Sprintf(format, args...)))
}

func (t *terminal) warnOf(problem protocol.Problem) {
	if problem.Kind == protocol.ProblemOutdated {
		t.outdated.Store(problem.Message)
	}
	t.sayf("backstory: %s", problem.Message)
}

// noMatch begins a sentence about lines that no chat explains. It claims less where the index is out of date.
func (t *terminal) noMatch() string {
	if t.outdated.Load() != nil {
		return "The index is out of date, so it is unknown whether a chat wrote"
	}
	return "No chat matches"
}

func (t *terminal) warn(warnings []string) {
	for _, warning := range warnings {
		if warning != t.outdated.Load() {
			t.sayf("backstory: %s", warning)
		}
	}
}

// report writes a result: value with --json, and otherwise text, as whole lines.
func (t *terminal) report(value any, text string) error {
	if t.json {
		return t.printJSON(value)
	}
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintln(t.stdout, printable(strings.TrimSuffix(text, "\n")))
	return err
}

func (t *terminal) printJSON(value any) error {
	encoder := json.NewEncoder(t.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printable drops the control characters with which chat text could drive a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// confirm asks a question on the terminal, and fails unless the answer is yes.
func (t *terminal) confirm(ctx context.Context, question string) error {
	if !isTerminal(t.stdin) {
		return errors.New("there is no terminal to ask on, so nothing was done; add --yes to go ahead")
	}
	answer, err := t.ask(ctx, question+" [y/N]")
	if err == nil && answer != "y" && answer != "yes" {
		return errDeclined
	}
	return err
}

var errDeclined = errors.New("nothing was done")

// ask returns the line that the user types, in lower case.
func (t *terminal) ask(ctx context.Context, question string) (string, error) {
	t.progress.clear()
	_, _ = fmt.Fprint(t.stderr, printable(question), " ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(t.stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case answer := <-answers:
		return answer, nil
	}
}
