package protocol

import (
	"errors"
	"fmt"
)

// ProblemKind lets a front end offer the next action.
type ProblemKind string

// The kinds of problem.
const (
	ProblemInvalid             ProblemKind = "invalid"
	ProblemNotFound            ProblemKind = "notFound"
	ProblemNoCursor            ProblemKind = "noCursor"
	ProblemUnreadableStore     ProblemKind = "unreadableStore"
	ProblemUnreadableChats     ProblemKind = "unreadableChats"
	ProblemNoRepository        ProblemKind = "noRepository"
	ProblemNoBranch            ProblemKind = "noBranch"
	ProblemNoChats             ProblemKind = "noChats"
	ProblemNewerIndex          ProblemKind = "newerIndex"
	ProblemDamagedIndex        ProblemKind = "damagedIndex"
	ProblemOutdated            ProblemKind = "outdated"
	ProblemLocalOnly           ProblemKind = "localOnly"
	ProblemUnknownHost         ProblemKind = "unknownHost"
	ProblemForgeToken          ProblemKind = "forgeToken"
	ProblemNoPullRequest       ProblemKind = "noPullRequest"
	ProblemSeveralPullRequests ProblemKind = "severalPullRequests"
	ProblemClosedPullRequest   ProblemKind = "closedPullRequest"
	ProblemOpikNotConnected    ProblemKind = "opikNotConnected"
	ProblemOpikKey             ProblemKind = "opikKey"
	ProblemOpikQuota           ProblemKind = "opikQuota"
	ProblemNetwork             ProblemKind = "network"
	ProblemOther               ProblemKind = "other"
)

// Problem is a failure or a warning that a user can act on. It is the data of a JSON-RPC error.
type Problem struct {
	Kind ProblemKind `json:"kind"`
	// Message names the cause and the next step.
	Message string `json:"message"`
	// Host is the forge that the problem is about.
	Host string `json:"host,omitempty"`
	// OverSSH means that an unknown Host is that of an SSH remote, which need not be the forge's web host.
	OverSSH bool `json:"overSsh,omitempty"`
	// URL is a page that helps, such as the one that creates a pull request.
	URL string `json:"url,omitempty"`
	// PullRequests are those to choose from.
	PullRequests []PullRequest `json:"pullRequests,omitempty"`
}

// NewProblem formats a problem's message as fmt.Sprintf does.
func NewProblem(kind ProblemKind, format string, args ...any) *Problem {
	return &Problem{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func (p *Problem) Error() string { return p.Message }

// AsProblem describes any failure for a user.
func AsProblem(err error) *Problem {
	problem := Problem{Kind: ProblemOther}
	if known, ok := errors.AsType[*Problem](err); ok {
		problem = *known
	}
	problem.Message = err.Error()
	return &problem
}

// IsProblem reports whether err is a failure of a kind.
func IsProblem(err error, kind ProblemKind) bool { return err != nil && AsProblem(err).Kind == kind }
