package forge

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/proxy"
)

// ErrTooLong means that the forge refused a comment for its size. A shorter one may do.
var ErrTooLong = errors.New("the comment is too long for the forge")

// refusal is an answer with an error status.
type refusal struct {
	status  int
	message string
	// wait is set for a rate limit.
	wait time.Duration
	// nameless means that the token is an app's, and the forge would not say whose.
	nameless bool
}

func (r *refusal) Error() string {
	if r.message == "" {
		return fmt.Sprintf("%d %s", r.status, http.StatusText(r.status))
	}
	return fmt.Sprintf("%d: %s", r.status, r.message)
}

func (r *refusal) says(words string) bool { return strings.Contains(strings.ToLower(r.message), words) }

func (r *refusal) isTooLong() bool {
	invalid := r.status == http.StatusUnprocessableEntity || r.status == http.StatusBadRequest
	return r.status == http.StatusRequestEntityTooLarge || invalid && (r.says("too long") || r.says("too large"))
}

// messageOf gathers the explanations in an error's JSON, in the shapes of all three forges.
func messageOf(reply []byte) string {
	if !gjson.ValidBytes(reply) {
		return ""
	}
	fields := gjson.GetManyBytes(reply, "message", "errors.0.message", "error", "error_description")
	return strings.Join(lists.Without(lists.Map(fields, gjson.Result.String), []string{""}), "; ")
}

// noReply is a request that got no whole answer. The forge may have carried it out.
type noReply struct{ cause error }

func (e *noReply) Error() string { return e.cause.Error() }
func (e *noReply) Unwrap() error { return e.cause }

func hasStatus(err error, statuses ...int) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.wait == 0 && slices.Contains(statuses, refused.status)
}

// isDenied reports whether another token might fare better. Forges answer 404 for what a token may not see.
func isDenied(err error) bool {
	return hasStatus(err, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound)
}

func isTimeout(err error) bool {
	lost, ok := errors.AsType[*noReply](err)
	if !ok {
		return false
	}
	failure, ok := errors.AsType[net.Error](lost.cause)
	return ok && failure.Timeout()
}

// isPassing reports whether a failure says nothing about the request, which may or may not have been carried out.
func isPassing(err error) bool {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused.status >= http.StatusInternalServerError
	}
	_, lost := errors.AsType[*noReply](err)
	_, stray := errors.AsType[*strayRedirect](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return lost && !stray && !untrusted
}

func (h host) problem(kind protocol.ProblemKind, format string, args ...any) *protocol.Problem {
	problem := protocol.NewProblem(kind, format, args...)
	problem.Host = h.name
	return problem
}

const maxCauseLength = 200

// quote makes a server's words fit for one line of a terminal or a log.
func quote(err error, token string) string {
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ReplaceAll(err.Error(), token, "[token]"))
	return strings.TrimSuffix(chat.Excerpt(printable, maxCauseLength), ".")
}

// explain gives a failure its cause and next step. doing completes "the token may not ...".
func (h host) explain(err error, token, doing string) error {
	if problem, ok := errors.AsType[*protocol.Problem](err); ok {
		return problem
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		return h.explainRefusal(refused, quote(refused, token), doing)
	}
	if stray, ok := errors.AsType[*strayRedirect](err); ok {
		return h.problem(protocol.ProblemNetwork, "%s %s, where its token is not sent; if the repository has moved, update the remote's URL.", h.name, quote(stray, token))
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return h.problem(protocol.ProblemNetwork, "The certificate of %s is not trusted; add its authority to the system's, or name it "+advice.NameAuthority+".", h.name)
	}
	if isTimeout(err) {
		return h.problem(protocol.ProblemNetwork, "The request to %s timed out; check the network or proxy and try again, which will not post twice.%s", h.name, proxy.Advice(err))
	}
	if lost, ok := errors.AsType[*noReply](err); ok {
		cause := lost.cause
		if wrapped, ok := errors.AsType[*url.Error](cause); ok {
			cause = wrapped.Err
		}
		return h.problem(protocol.ProblemNetwork, "Could not reach %s (%s); check the network or proxy and try again.%s", h.name, quote(cause, token), proxy.Advice(err))
	}
	return h.problem(protocol.ProblemOther, "%s did not answer as a %s server does (%s); check the host and the kind of forge that you named.", h.name, h.kind, quote(err, token))
}

func (h host) explainRefusal(refused *refusal, cause, doing string) error {
	switch {
	case refused.wait > 0:
		return h.problem(protocol.ProblemNetwork, "The rate limit of %s is used up; try again in %s.", h.name, refused.wait)
	case refused.isTooLong():
		return ErrTooLong
	case refused.status == http.StatusUnauthorized:
		return h.tokenProblem("%s rejected the token (%s), which is wrong or has expired; %s.", h.name, cause, h.tokenAdvice())
	case refused.status == http.StatusForbidden && (refused.says("locked") || refused.says("archived")):
		return h.problem(protocol.ProblemOther, "%s takes no comments there (%s); ask a maintainer to unlock the pull request or its repository.", h.name, cause)
	case refused.nameless:
		return h.tokenProblem("The token for %s is that of an App or of Actions, and the forge does not name its account (%s), so Backstory cannot tell its own comment from others'; "+
			"use a person's token to attach and detach. This one can still fetch.", h.name, cause)
	case refused.status == http.StatusForbidden && refused.says("saml"):
		return h.tokenProblem("The organization wants single sign-on before the token for %s may %s (%s); sign in again and authorize the organization, "+
			"or choose Configure SSO for the token on %s.", h.name, doing, cause, h.name)
	case isDenied(refused):
		return h.tokenProblem("The token for %s has no permission to %s (%s); use one with access to that repository and %s.", h.name, doing, cause, h.scopes())
	case isPassing(refused):
		return h.problem(protocol.ProblemNetwork, "%s failed (%s); try again later, which will not post twice.", h.name, cause)
	default:
		return h.problem(protocol.ProblemOther, "%s refused to %s (%s); check the pull request in a browser and try again.", h.name, doing, cause)
	}
}

// tokenProblem offers the page on which a token is made.
func (h host) tokenProblem(format string, args ...any) *protocol.Problem {
	problem := h.problem(protocol.ProblemForgeToken, format, args...)
	problem.URL = h.webURL() + map[protocol.ForgeKind]string{
		protocol.ForgeGitHub: "/settings/tokens/new?description=Backstory&scopes=repo",
		protocol.ForgeGitLab: "/-/user_settings/personal_access_tokens?name=Backstory&scopes=api",
		protocol.ForgeGitea:  "/user/settings/applications",
	}[h.kind]
	return problem
}

func (h host) scopes() string {
	switch h.kind {
	case protocol.ForgeGitLab:
		return "the scope api"
	case protocol.ForgeGitea:
		return "the scopes read:repository, write:issue and read:user"
	default:
		return "the scope repo (or, if fine-grained, write access to pull requests)"
	}
}

func (h host) tokenAdvice() string {
	source := h.tokenSource()
	variable := source.variables[0]
	switch {
	case h.name == githubCom:
		return fmt.Sprintf(advice.LogInToGitHub, variable, h.name)
	case h.kind == protocol.ForgeGitHub:
		return fmt.Sprintf(advice.LogInToHost, variable, source.hostVariable, h.name, h.name)
	default:
		return fmt.Sprintf(advice.GiveHostToken, variable, source.hostVariable, h.name)
	}
}
