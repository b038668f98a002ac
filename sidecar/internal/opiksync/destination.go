package opiksync

import (
	"context"

	"backstory/protocol"
)

// FollowDestination ends every consent to a destination that this process has just left. Other consents stay, since
// another window may have other settings.
func (s *Syncer) FollowDestination(ctx context.Context) error {
	s.following.Lock()
	defer s.following.Unlock()
	left, now := s.lastDestination, s.inUse(ctx).Destination()
	if left != "" && left != now {
		if err := s.endForChange(ctx, func(_ int64, given consent) bool { return given.Destination == left }); err != nil {
			return err
		}
		s.Notify() // rows say where they stand with the destination in use
	}
	s.lastDestination = now
	return nil
}

// endIfElsewhere finds a change that was made while nothing was running. A command does not see the editor's settings,
// so it judges only a consent that a command gave, and only if it is set up for Opik itself.
func (s *Syncer) endIfElsewhere(ctx context.Context, repoID int64) error {
	inUse := s.inUse(ctx)
	return s.endForChange(ctx, func(id int64, given consent) bool {
		return id == repoID && given.Destination != inUse.Destination() && (s.InWindow() || given.ByCommand && inUse.Configured)
	})
}

func (s *Syncer) endForChange(ctx context.Context, over func(repoID int64, given consent) bool) error {
	ended, err := s.endConsents(ctx, over)
	if ended && err == nil {
		s.Warn(*protocol.NewProblem(protocol.ProblemOther, "Automatic sync is off, because Opik's server, workspace or project has changed. Turn it on again to send new turns."))
	}
	return err
}
