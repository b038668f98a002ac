package forge

import (
	"context"
	"errors"
	"iter"
	"net/http"
)

// session is the work done on one host for one pull request.
type session struct {
	client *Client
	host   host
	http   *http.Client
	// user is the account that comments are read and written as. Once it is known, other accounts' tokens are passed
	// over: they would leave a second comment beside the first.
	user int64
	// proven is the token that last worked, and is tried first.
	proven string
}

func (c *Client) newSession(h host) *session {
	return &session{client: c, host: h, http: &http.Client{Transport: c.newTransport(h)}}
}

var errOtherAccount = errors.New("the token is another account's")

// run does work with each token in turn, until one is not turned away. work starts afresh each time.
func (s *session) run(ctx context.Context, doing string, work func(api) error) error {
	var failure error
	// A token that the host does not know tells the user less than one that lacks a scope.
	telling := false
	for token := range s.tokens(ctx) {
		err := s.try(token, work)
		switch {
		case err == nil:
			s.proven = token
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, errOtherAccount):
		case !isDenied(err):
			return s.host.explain(err, token, doing)
		case !telling:
			failure, telling = s.host.explain(err, token, doing), !hasStatus(err, http.StatusUnauthorized)
		}
	}
	if failure == nil {
		return s.host.tokenProblem("There is no token for %s; %s.", s.host.name, s.host.tokenAdvice())
	}
	return failure
}

func (s *session) tokens(ctx context.Context) iter.Seq[string] {
	return func(yield func(string) bool) {
		if s.proven != "" && !yield(s.proven) {
			return
		}
		for token := range s.client.tokens(ctx, s.host) {
			if token != s.proven && !yield(token) {
				return
			}
		}
	}
}

func (s *session) try(token string, work func(api) error) error {
	forge, err := newAPI(s.host, token, s.http)
	if err != nil {
		return err
	}
	return work(forge)
}

func (s *session) identify(ctx context.Context, forge api) error {
	user, err := forge.currentUser(ctx)
	switch {
	case err != nil:
		return err
	case user == 0:
		return errors.New("it named no account for the token")
	case s.user != 0 && s.user != user:
		return errOtherAccount
	}
	s.user = user
	return nil
}
