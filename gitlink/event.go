package gitlink

import "strings"

// An eventKind is what a reflog message says happened.
type eventKind int

const (
	// unexplained is an empty or unfamiliar message. It may hide a change of branch:
	// symbolic-ref writes none, and GIT_REFLOG_ACTION replaces a checkout's.
	unexplained    eventKind = iota
	stayed                   // HEAD is still on the same branch
	committed                // and a new commit was made there
	replayed                 // a rebase made a new commit from an old one
	switched                 // from is a true branch name or a hash; to is whatever the user typed
	renamed                  // both are branches
	created                  // only in a branch's log; a copy counts
	rebaseStarted            // HEAD is detached, and the line names no branch
	rebaseSwitched           // "rebase A B" with nothing to do: a checkout that does not say from where
	rebaseFinished           // to is the branch that was rebased
	rebaseAborted            // likewise
)

type event struct {
	kind     eventKind
	from, to string
	byJJ     bool // jj wrote the line, and so left HEAD detached
}

// leaves returns the branch that HEAD was certainly on before e, or "".
func (e event) leaves() string {
	if (e.kind == switched || e.kind == renamed) && !e.leavesDetached() && isRefName("refs/heads/"+e.from) && e.from != "(invalid)" {
		return e.from
	}
	return ""
}

func (e event) leavesDetached() bool {
	return e.kind != renamed && (isHash(e.from) || e.from == "HEAD")
}

// enters returns the branch that HEAD is certainly on after e, or "".
func (e event) enters() string {
	if e.kind == renamed || e.endsRebase() {
		return e.to
	}
	return ""
}

func (e event) endsRebase() bool {
	return e.kind == rebaseFinished || e.kind == rebaseAborted
}

// parseEvent reads a message such as "rebase (pick): subject", whose verb is rebase and whose phase is pick.
func parseEvent(message string) event {
	action, detail, _ := strings.Cut(message, ": ")
	verb, rest, _ := strings.Cut(strings.TrimSuffix(action, ":"), " ")
	switch verb {
	case "commit", "revert", "am", "cherry-pick":
		if verb == "cherry-pick" && detail == "fast-forward" || rest == "--abort" {
			return event{kind: stayed}
		}
		return event{kind: committed}
	case "export":
		return event{byJJ: rest == "from jj"}
	case "checkout":
		return parseMove(switched, detail, "moving from ")
	case "Branch", "branch":
		return parseBranch(detail)
	case "reset", "merge", "fetch", "clone", "initial":
		return event{kind: stayed}
	}
	if e := parseRebase(rest, detail); e.kind != unexplained || verb != "rebase" && verb != "pull" {
		return e
	}
	if target, ok := strings.CutPrefix(detail, "checkout "); ok && rest == "" && !strings.Contains(target, " ") {
		return event{kind: rebaseSwitched, to: target}
	}
	return event{kind: stayed}
}

func parseBranch(detail string) event {
	switch word, _, _ := strings.Cut(detail, " "); word {
	case "renamed":
		return parseMove(renamed, detail, "renamed ")
	case "Created", "copied":
		return event{kind: created}
	}
	return event{kind: stayed}
}

func parseMove(kind eventKind, detail, prefix string) event {
	names, hasPrefix := strings.CutPrefix(detail, prefix)
	from, to, ok := strings.Cut(names, " to ")
	if !hasPrefix || !ok {
		return event{}
	}
	return event{kind: kind, from: strings.TrimPrefix(from, "refs/heads/"), to: strings.TrimPrefix(to, "refs/heads/")}
}

// parseRebase goes by the phase alone, since the verb is that of whatever ran the rebase.
func parseRebase(action, detail string) event {
	phase := action[strings.LastIndexByte(action, ' ')+1:]
	branch, returned := strings.CutPrefix(detail, "returning to refs/heads/")
	switch phase {
	case "(start)":
		return event{kind: rebaseStarted}
	case "(finish)", "finished":
		if returned {
			return event{kind: rebaseFinished, to: branch}
		}
	case "(abort)":
		if returned {
			return event{kind: rebaseAborted, to: branch}
		}
	case "(pick)", "(reword)", "(edit)", "(squash)", "(fixup)", "(continue)":
		return event{kind: replayed}
	}
	return event{}
}
