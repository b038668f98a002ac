package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"
)

// confirm asks a question on the terminal, and fails unless the answer is yes.
func (t *terminal) confirm(ctx context.Context, question string) error {
	if !isTerminal(t.stdin) {
		return errors.New("there is no terminal to ask on, so nothing was done; add --yes to go ahead")
	}
	_, _ = fmt.Fprint(t.stderr, printable(question), " [y/N] ")
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(t.stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was done")
		}
		return nil
	}
}
