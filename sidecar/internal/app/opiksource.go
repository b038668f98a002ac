package app

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/opik"
	"backstory/sidecar/internal/redact"
)

// opikSource is one chat on its way to Opik. It is redacted only if one of its turns has to be sent.
type opikSource struct {
	run      *syncRun
	thread   opik.Thread
	record   opik.Record
	facts    syncFacts
	family   family
	row      index.Row
	patterns []string

	redactor *redact.Redactor
	common   opik.Content
}

// syncFacts are what a chat's traces depend on, as far as that is known without unpacking the chat.
type syncFacts struct {
	content      string
	links        map[string]chat.TurnLinks
	pullRequests map[int64]*protocol.PullRequest
}

func (a *App) syncFacts(ctx context.Context, id string) (facts syncFacts, err error) {
	contents, err := a.index.ContentHashes(ctx, []string{id})
	if err != nil {
		return facts, err
	}
	facts.content, facts.pullRequests = contents[id], map[int64]*protocol.PullRequest{}
	if facts.links, err = a.index.Links.TurnLinks(ctx, id); err != nil {
		return facts, err
	}
	for _, links := range facts.links {
		for _, branchID := range append([]int64{links.BranchID}, links.WroteIn...) {
			if _, known := facts.pullRequests[branchID]; !known {
				choices, err := a.index.AttachChoices(ctx, branchID)
				if err != nil {
					return facts, err
				}
				facts.pullRequests[branchID] = choices.PullRequest
			}
		}
	}
	return facts, nil
}

func (f syncFacts) signature() string { return fingerprint(f.content, f.links, f.pullRequests) }

// pullRequest is that of the turn's branch, or else of a branch that holds its lines. It is zero if none is known.
func (f syncFacts) pullRequest(turn *chat.Turn) protocol.PullRequest {
	for _, branchID := range append([]int64{turn.Links.BranchID}, turn.Links.WroteIn...) {
		if found := f.pullRequests[branchID]; found != nil {
			return *found
		}
	}
	return protocol.PullRequest{}
}

func fingerprint(values ...any) string {
	hash := xxhash.New()
	_ = json.NewEncoder(hash).Encode(values) // all of it came from JSON
	return strconv.FormatUint(hash.Sum64(), 36)
}

func (r *syncRun) load(ctx context.Context, row index.Row) (s *opikSource, err error) {
	s = &opikSource{run: r, row: row}
	// The facts come first: should the chat change in between, it then looks changed, and is looked at again.
	if s.facts, err = r.app.syncFacts(ctx, row.ID); err != nil {
		return nil, err
	}
	if s.family, err = r.app.loadFamily(ctx, row.ID); err != nil {
		return nil, err
	}
	if s.record, err = r.ledger.Record(ctx, row.ID); err != nil {
		return nil, err
	}
	if r.recheck {
		s.record.Doubt()
	}
	privacy, err := r.app.privacyChoices(ctx)
	if err != nil {
		return nil, err
	}
	s.patterns = privacy.Patterns
	s.outline()
	return s, nil
}

// outline puts the user's patterns in each fingerprint, so that a new one also hides what was sent before.
func (s *opikSource) outline() {
	c := s.family.chat
	s.thread = opik.Thread{ID: c.ID, Load: s.content}
	occurrences := map[string]int{}
	var lastKnown time.Time
	for position, subagents := range s.family.subagents {
		turn := &c.Turns[position]
		start := cmp.Or(turn.StartedAt, lastKnown, c.CreatedAt, firstTime(c), c.UpdatedAt, s.run.app.config.Now())
		lastKnown = cmp.Or(lastActivity(turn), start)
		s.thread.Turns = append(s.thread.Turns, opik.Turn{
			ID: turn.ID, FormerID: chat.PromptID(turn.Prompt, occurrences[turn.Prompt]), RequestID: turn.RequestID, Start: start,
			Fingerprint: fingerprint(turn, turn.Copied, turn.Links.Branch, turn.Links.Commits, s.family.work(subagents),
				repoName(c), s.facts.pullRequest(turn).URL, s.patterns),
		})
		occurrences[turn.Prompt]++
	}
}

func firstTime(c *chat.Chat) time.Time {
	for i := range c.Turns {
		if at := cmp.Or(c.Turns[i].StartedAt, lastActivity(&c.Turns[i])); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

// lastActivity is zero for a turn with no time at all.
func lastActivity(turn *chat.Turn) time.Time {
	times := []time.Time{turn.StartedAt, turn.EndedAt}
	for _, step := range turn.Steps {
		times = append(times, step.StartedAt, step.EndedAt)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

func repoName(c *chat.Chat) string {
	if c.Links.Repo == "" {
		return ""
	}
	return location.Name(c.Links.Repo)
}

// redactionError keeps one chat from leaving, and says nothing of the others.
type redactionError struct{ error }

func (e redactionError) Unwrap() error { return e.error }

func (s *opikSource) content(ctx context.Context, position int) (content opik.Content, err error) {
	if s.redactor == nil {
		if err := s.redactChat(ctx); err != nil {
			return content, redactionError{err}
		}
	}
	pullRequest := s.facts.pullRequest(&s.family.chat.Turns[position])
	content = s.common
	content.Turn, content.Subagents, content.PullRequestNumber = position, s.family.subagents[position], pullRequest.Number
	content.PullRequestURL, err = s.redactor.Text(pullRequest.URL)
	return content, err
}

func (s *opikSource) redactChat(ctx context.Context) error {
	c := s.family.chat
	redactor, err := s.run.redactorFor(ctx, c.Links, s.patterns)
	if err != nil {
		return err
	}
	if s.common.Chat, err = redactor.Chat(c); err != nil {
		return err
	}
	if s.common.Repo, err = redactor.Text(repoName(c)); err != nil {
		return err
	}
	if s.common.Remote, err = redactor.Text(s.run.remote(ctx, c.Links.Repo)); err != nil {
		return err
	}
	s.common.Totals, s.redactor = s.totals(), redactor
	return nil
}

func (r *syncRun) redactorFor(ctx context.Context, links chat.Links, patterns []string) (redactor *redact.Redactor, err error) {
	roots := append(lists.Map(links.Branches, func(branch chat.BranchLink) string { return branch.Repo }), links.Repo)
	key := fingerprint(slices.Compact(slices.Sorted(slices.Values(roots))), patterns)
	if r.redactors[key] == nil {
		r.redactors[key], err = r.app.redactor(ctx, roots...)
	}
	return r.redactors[key], err
}

func (s *opikSource) totals() opik.Totals {
	totals := opik.Totals{LinesAdded: s.row.LinesAdded, LinesRemoved: s.row.LinesRemoved}
	files := map[string]bool{}
	for _, turn := range s.family.chat.Turns[:len(s.thread.Turns)] {
		totals.Messages += 1 + len(turn.Steps)
		for _, edit := range turn.Edits() {
			files[edit.Path] = true
		}
	}
	totals.FilesChanged = len(files)
	return totals
}

// remote is the URL of a checkout's origin, or else of its first remote. A checkout that cannot be read has none.
func (r *syncRun) remote(ctx context.Context, root string) string {
	if url, known := r.remotes[root]; known || root == "" {
		return url
	}
	r.remotes[root] = ""
	w, err := r.app.linker.Locate(ctx, location.Parse(root))
	if err != nil || string(w.Root) != root {
		return ""
	}
	repo, err := r.app.linker.Git(ctx, w)
	if err != nil {
		return ""
	}
	defer repo.Close()
	remotes, _ := repo.Remotes(ctx)
	for _, remote := range remotes {
		if r.remotes[root] == "" || remote.Name == "origin" {
			r.remotes[root] = remote.URL
		}
	}
	return r.remotes[root]
}
