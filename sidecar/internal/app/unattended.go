package app

import (
	"context"
	"errors"
	"sync"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/opik"
)

// WatchMachine is Watch with no editor: it follows every repository, and says in a log what a window would show.
// It returns when ctx ends, with ErrDataRemoved, or with a failure that waiting cannot mend.
func WatchMachine(ctx context.Context, config Config, log func(line string)) error {
	var logged sync.Map
	config.Warn = func(problem protocol.Problem) {
		line := opik.WithoutServersWords(problem.Message)
		if _, before := logged.LoadOrStore(line, true); !before {
			log(line)
		}
	}
	s, err := NewService(config)
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	err = s.Do(ctx, func(*App) error { return nil })
	if err == nil || index.Unwritable(err) != nil {
		log("Keeping the archive in " + s.DataDir() + " up to date, until interrupted.")
		err = s.watch(ctx, watchMode{wholeMachine: true, reportSync: log, endsWith: isFinal})
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func isFinal(err error) bool {
	return errors.Is(err, ErrDataRemoved) || protocol.IsProblem(err, protocol.ProblemNewerIndex)
}
