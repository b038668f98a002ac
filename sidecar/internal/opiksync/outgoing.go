package opiksync

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/opik"
	"backstory/sidecar/internal/outbound"
)

// outgoing is one chat on its way to Opik. It is redacted only if one of its turns has to be sent.
type outgoing struct {
	run    *syncRun
	thread opik.Thread
	record opik.Record
	// readmitted is when the chat was last allowed again after an exclusion.
	readmitted readmission
	facts      syncFacts
	// family is the part of whole that may leave.
	family, whole chat.Family
	asked         outbound.Asked
	work          []chat.Work
	row           index.Row

	// common is what all turns share, and pullRequestURLs has one for each. Both are set by the first turn that is sent.
	common          opik.Content
	pullRequestURLs []outbound.Text
}

// syncFacts are what a chat's traces depend on, as far as that is known without unpacking the chat.
type syncFacts struct {
	content      string
	links        map[string]chat.TurnLinks
	pullRequests map[int64]*protocol.PullRequest
}

func (s *Syncer) syncFacts(ctx context.Context, id string) (facts syncFacts, err error) {
	contents, err := s.Store.ContentHashes(ctx, []string{id})
	if err != nil {
		return facts, err
	}
	facts.content, facts.pullRequests = contents[id], map[int64]*protocol.PullRequest{}
	if facts.links, err = s.Links.TurnLinks(ctx, id); err != nil {
		return facts, err
	}
	for _, links := range facts.links {
		for _, branchID := range append([]int64{links.BranchID}, links.WroteIn...) {
			if _, known := facts.pullRequests[branchID]; !known {
				choices, err := s.Store.AttachChoices(ctx, branchID)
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

func (r *syncRun) load(ctx context.Context, row index.Row) (o *outgoing, err error) {
	o = &outgoing{run: r, row: row}
	// The facts come first: should the chat change in between, it then looks changed, and is looked at again.
	if o.facts, err = r.syncFacts(ctx, row.ID); err != nil {
		return nil, err
	}
	if o.whole, err = r.Catalog.Family(ctx, row.ID); err != nil {
		return nil, err
	}
	if o.record, err = r.ledger.Record(ctx, row.ID); err != nil {
		return nil, err
	}
	if o.readmitted, err = r.ledger.readmission(ctx, row.ID); err != nil {
		return nil, err
	}
	o.asked = outbound.Asked{ByName: r.named, Left: o.record.ArrivedTurns()}
	if o.family, err = r.Gate.Admit(ctx, o.whole, o.asked); err != nil {
		return nil, err
	}
	if r.recheck {
		o.record.Doubt()
	}
	privacy, err := r.Gate.Choices(ctx)
	if err != nil {
		return nil, err
	}
	o.work = o.family.Work()
	o.outline(privacy.Patterns)
	if err := r.holdCopiesOfExcluded(ctx, o); err != nil {
		return nil, err
	}
	return o, nil
}

// outline puts the user's patterns in each fingerprint, so that a new one also hides what was sent before.
func (o *outgoing) outline(patterns []string) {
	c := o.family[0]
	o.thread = opik.Thread{ID: c.ID, Agent: c.Agent, Load: o.content, NoToolSpans: o.run.noToolSpans}
	occurrences := map[string]int{}
	var lastKnown time.Time
	for _, work := range o.work {
		turn := work.Turn()
		var delegated []*chat.Turn
		for _, subagent := range work.All()[1:] {
			delegated = append(delegated, subagent.Turn())
		}
		start := cmp.Or(turn.StartedAt, lastKnown, c.CreatedAt, firstTime(c), c.UpdatedAt, o.run.Now())
		lastKnown = cmp.Or(lastActivity(turn), start)
		o.thread.Turns = append(o.thread.Turns, opik.Turn{
			ID: turn.ID, FormerID: chat.PromptID(turn.Prompt, occurrences[turn.Prompt]), RequestID: turn.RequestID, Start: start,
			Fingerprint: turnFingerprint(turn, delegated, location.Name(c.Links.Repo), o.facts.pullRequest(turn).URL, patterns),
			Body:        fingerprint(turn, delegated),
		})
		occurrences[turn.Prompt]++
	}
}

// turnFingerprint is kept in ledgers, so a new part counts only where there is one: an upgrade must not send every turn again.
func turnFingerprint(turn *chat.Turn, delegated []*chat.Turn, repo, pullRequestURL string, patterns []string) string {
	parts := []any{turn, turn.Copied, turn.Links.Branch, turn.Links.Commits, delegated, repo, pullRequestURL, patterns}
	if len(turn.Links.OtherBranches) > 0 {
		parts = append(parts, turn.Links.OtherBranches)
	}
	return fingerprint(parts...)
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
	last := clock.Latest(turn.StartedAt, turn.EndedAt)
	for _, step := range turn.Steps {
		last = clock.Latest(last, step.StartedAt, step.EndedAt)
	}
	return last
}

// redactionError keeps one chat from leaving, and says nothing of the others.
type redactionError struct{ error }

func (e redactionError) Unwrap() error { return e.error }

func (o *outgoing) content(ctx context.Context, position int) (opik.Content, error) {
	if o.pullRequestURLs == nil {
		if err := o.release(ctx); err != nil {
			return opik.Content{}, redactionError{err}
		}
	}
	content := o.common
	content.Turn, content.PullRequestURL = position, o.pullRequestURLs[position]
	content.PullRequestNumber = o.facts.pullRequest(o.work[position].Turn()).Number
	return content, nil
}

func (o *outgoing) release(ctx context.Context) error {
	c := o.family[0]
	urls := lists.Map(o.work, func(work chat.Work) string { return o.facts.pullRequest(work.Turn()).URL })
	released, texts, err := o.run.batch.Release(ctx, outbound.Request{
		Family: o.whole, Part: o.family, Asked: o.asked, Roots: o.family.Roots(),
		Texts: append([]string{location.Name(c.Links.Repo), o.run.remote(ctx, c.Links.Repo)}, urls...),
	})
	if err == nil {
		o.common, o.pullRequestURLs = opik.Content{Chat: released, Repo: texts[0], Remote: texts[1], Totals: o.totals()}, texts[2:]
	}
	return err
}

func (o *outgoing) totals() opik.Totals {
	totals := opik.Totals{LinesAdded: o.row.LinesAdded, LinesRemoved: o.row.LinesRemoved}
	files := map[string]bool{}
	for _, turn := range o.family[0].Turns {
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
	w, err := r.Linker.Locate(ctx, location.Parse(root))
	if err != nil || string(w.Root) != root {
		return ""
	}
	repo, err := r.Linker.Git(ctx, w)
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
