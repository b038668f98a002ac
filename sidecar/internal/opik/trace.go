package opik

import (
	"cmp"
	"maps"
	"math"
	"strings"
	"time"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
)

const (
	rootKey = "root"
	// recentFor is how long after its end a turn is still tagged `recent`.
	recentFor = 10 * time.Minute
)

// shape makes a turn's trace and its spans, parents first. None has an id yet.
func shape(outline Turn, content Content) (trace *row, spans []*row) {
	c, work := content.Chat.Get(), content.Chat.Work()[content.Turn]
	turn := new(*work.Turn())
	// A copy stays one when its original is forgotten here, since Opik has counted the usage there.
	turn.Copied = turn.Copied || outline.sentAsCopy
	b := spanBuilder{names: names{c.Agent}, at: outline.Start, end: clock.Latest(outline.Start, turn.EndedAt), keys: map[string]int{}}
	b.addTurn(rootKey, work)

	trace = &row{Name: b.names.trace(), StartTime: timestamp(outline.Start), EndTime: timestamp(b.end), Metadata: object{}}
	trace.exchange(turn)
	trace.Tags = turnTags(b.names, turn, content)
	trace.note(b.names.origin(c.ID))
	trace.note(turnMetadata(outline, c, turn, content))
	trace.Metadata["cost_owner"] = !turn.Copied

	root := *trace
	root.Metadata = maps.Clone(trace.Metadata)
	root.key, root.Name, root.Type, root.Provider, root.Model = rootKey, "llm_turn", "llm", b.names.provider(turn.Model), turn.Model
	root.Metadata[fieldSpanKey] = rootKey
	if !turn.Copied {
		root.Usage = usage(b.tokens, root.Provider)
	}
	if last := len(turn.Steps) - 1; last >= 0 && turn.Steps[last].Kind == chat.StepError && !turn.Steps[last].Placeholder {
		trace.ErrorInfo = failure(b.names.requestError(), turn.Steps[last].Text)
	}

	for _, r := range []*row{trace, &root} {
		r.sealWith(chatMetadata(c, content))
	}
	for _, span := range b.spans {
		span.seal()
	}
	return trace, append([]*row{&root}, b.spans...)
}

// exchange sets the prompt and the answer, in the form that Opik's thread view shows as two messages.
func (r *row) exchange(turn *chat.Turn) {
	var parts []string
	for _, step := range turn.Steps {
		switch {
		case step.Kind == chat.StepText && step.Text != "":
			parts = append(parts, step.Text)
		case step.Tool != nil:
			parts = append(parts, "["+toolName(step.Tool)+"]")
		}
	}
	r.Input = r.fit("input", object{"input": turn.Prompt}, maxTurnChars)
	r.Output = r.fit("output", object{"output": strings.Join(parts, "\n\n")}, maxTurnChars)
}

func turnTags(names names, turn *chat.Turn, content Content) []string {
	const maxCommitTags = 20
	tags := append([]string{turn.Links.Branch}, otherBranches(turn)...)
	if repo := content.Repo.String(); repo != "" {
		tags = append(tags, "repo:"+repo)
	}
	if turn.Copied {
		tags = append(tags, names.forkCopyTag(), names.tag("cost-excluded"))
	} else {
		tags = append(tags, names.tag("canonical"))
	}
	for _, commit := range turn.Links.Commits[:min(len(turn.Links.Commits), maxCommitTags)] {
		tags = append(tags, "commit:"+prefix(commit, 7))
	}
	return validTags(tags...)
}

// otherBranches hold lines of a turn that ran elsewhere. They are few enough to leave room for the other tags.
func otherBranches(turn *chat.Turn) []string {
	const maxBranchTags = 10
	return turn.Links.OtherBranches[:min(len(turn.Links.OtherBranches), maxBranchTags)]
}

// ageTag says whether a turn is sent as it happens or back-filled.
func ageTag(trace *row, now time.Time) string {
	if trace.EndTime >= timestamp(now.Add(-recentFor)) {
		return "recent"
	}
	return "historical"
}

func turnMetadata(outline Turn, c *chat.Chat, turn *chat.Turn, content Content) object {
	uploadKind, commit := "canonical", ""
	if turn.Copied {
		uploadKind = "fork_copy"
	}
	if commits := turn.Links.Commits; len(commits) > 0 {
		commit = commits[0]
	}
	unreadable := 0
	for _, step := range turn.Steps {
		if step.Placeholder {
			unreadable++
		}
	}
	return object{
		fieldTurnID: outline.ID, "uploaded_by": "backstory",
		"chat_source": string(c.Source), "mode": turn.Mode, "model": turn.Model, "request_id": turn.RequestID,
		"upload_kind": uploadKind, "revision": 1, "time_estimated": turn.StartedAt.IsZero(),
		"original_turn_start_ms": millis(turn.StartedAt), "revision_turn_start_ms": millis(turn.StartedAt),
		"gitInfo": known(object{"branch": turn.Links.Branch, "commit": commit, "remote": content.Remote.String(), "repoName": content.Repo.String()}),
		"commits": turn.Links.Commits, "attached_files": attachments(turn), "simulated": turn.Simulated,
		"pull_request":        known(object{"number": content.PullRequestNumber, "url": content.PullRequestURL.String()}),
		"plan":                headAndTail(dropBase64(turn.Plan), maxStepChars),
		"unreadable_messages": unreadable,
		fieldOtherBranches:    otherBranches(turn),
	}
}

func chatMetadata(c *chat.Chat, content Content) object {
	totals := content.Totals
	fields := object{
		"conversationTitle": headAndTail(c.Title, maxStepChars), "conversationCreatedAt": millis(c.CreatedAt), "agent": c.Agent.ID(),
		"totalBubbles": totals.Messages, "filesChangedCount": totals.FilesChanged,
		"totalLinesAdded": totals.LinesAdded, "totalLinesRemoved": totals.LinesRemoved,
		"isAgentic": cmp.Or(c.Turns[content.Turn].Mode, c.Mode) == "agent",
	}
	if len(c.Place.Branches) > 0 {
		fields["createdOnBranch"] = c.Place.Branches[0].Name
	}
	if c.Context != nil {
		fields["contextTokensUsed"], fields["contextTokenLimit"] = c.Context.Used, c.Context.Window
	}
	if cents := c.CostCents(); cents != nil && !math.IsInf(*cents, 0) && !math.IsNaN(*cents) {
		fields["conversationCostCents"] = *cents
	}
	return fields
}

func attachments(turn *chat.Turn) []object {
	const maxListed, maxNameChars = 200, 500
	var listed []object
	for _, a := range turn.Attachments[:min(len(turn.Attachments), maxListed)] {
		listed = append(listed, known(object{
			"kind": string(a.Kind), "path": prefix(dropBase64(a.Path), maxNameChars), "name": prefix(dropBase64(a.Name), maxNameChars),
			"start_line": a.StartLine, "end_line": a.EndLine,
		}))
	}
	return listed
}

// usage is nil where the agent recorded none. The server takes 32-bit numbers.
func usage(tokens chat.Tokens, provider string) map[string]int {
	if tokens.Input <= 0 && tokens.Output <= 0 {
		return nil
	}
	fit := func(n int) int { return min(max(n, 0), math.MaxInt32) }
	counts := map[string]int{"prompt_tokens": fit(tokens.Input), "completion_tokens": fit(tokens.Output), "total_tokens": fit(tokens.Input + tokens.Output)}
	fresh := tokens.Input
	for name, cached := range map[string]*int{"cache_read_input_tokens": tokens.CacheRead, "cache_creation_input_tokens": tokens.CacheWrite} {
		if cached != nil {
			counts[name], fresh = fit(*cached), fresh-*cached
		}
	}
	if provider == chat.MakerAnthropic {
		// Without this, Opik prices the cached tokens of such a model twice.
		counts["original_usage.input_tokens"] = fit(fresh)
	}
	return counts
}

func millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}
