package chat

import (
	"cmp"
	"slices"
	"time"
)

// Weave returns the items of a new read, with those of the old one that it lacks put back in their places.
// A missing item is left out only when a different one has taken its place, and may have replaced it.
func Weave[T any](old, read []T, id func(T) string, mayReplace bool) []T {
	inRead := make(map[string]bool, len(read))
	for _, item := range read {
		inRead[id(item)] = true
	}
	// The missing items are grouped under the last item before them that both reads have.
	inOld, missing, anchor := make(map[string]bool, len(old)), map[string][]T{}, ""
	for _, item := range old {
		inOld[id(item)] = true
		if inRead[id(item)] {
			anchor = id(item)
		} else {
			missing[anchor] = append(missing[anchor], item)
		}
	}
	woven := make([]T, 0, len(read))
	anchor = ""
	for _, item := range read {
		if inOld[id(item)] || !mayReplace {
			woven = append(woven, missing[anchor]...)
		}
		woven = append(woven, item)
		anchor = id(item)
	}
	return append(woven, missing[anchor]...)
}

// MergeHead returns a new read of a chat without its turns, keeping what only the old one, if any, has.
func MergeHead(old, read *Chat) *Chat {
	head := *read
	head.Turns = nil
	head.CreatedAt, head.UpdatedAt = storable(head.CreatedAt), storable(head.UpdatedAt)
	if old == nil {
		return &head
	}
	head.Title = cmp.Or(head.Title, old.Title)
	head.CreatedAt = cmp.Or(head.CreatedAt, old.CreatedAt)
	head.UpdatedAt = cmp.Or(head.UpdatedAt, old.UpdatedAt)
	head.Model, head.Mode = cmp.Or(head.Model, old.Model), cmp.Or(head.Mode, old.Mode)
	head.Parent = cmp.Or(head.Parent, old.Parent)
	head.Subagents = union(head.Subagents, old.Subagents, itself)
	head.Attempts = union(head.Attempts, old.Attempts, itself)
	head.ChosenAttempt = cmp.Or(head.ChosenAttempt, old.ChosenAttempt)
	head.Place = head.Place.Merge(old.Place)
	if len(head.Costs) == 0 {
		head.Costs = old.Costs
	}
	return &head
}

// MergeTurn returns a new read of a turn, keeping what only the old one has.
// When the turn was rewound, so that a new turn now follows it, the steps missing from its end stay out.
func MergeTurn(old, read *Turn, rewound bool) *Turn {
	turn := *read
	turn.Prompt = cmp.Or(turn.Prompt, old.Prompt)
	turn.StartedAt, turn.EndedAt = cmp.Or(turn.StartedAt, old.StartedAt), cmp.Or(turn.EndedAt, old.EndedAt)
	turn.Mode, turn.Model = cmp.Or(turn.Mode, old.Mode), cmp.Or(turn.Model, old.Model)
	turn.RequestID = cmp.Or(turn.RequestID, old.RequestID)
	turn.Folder, turn.RecordedBranch = cmp.Or(turn.Folder, old.Folder), cmp.Or(turn.RecordedBranch, old.RecordedBranch)
	turn.Plan = cmp.Or(turn.Plan, old.Plan)
	if len(turn.Asides) < len(old.Asides) {
		turn.Asides = old.Asides
	}
	if len(turn.Attachments) == 0 {
		turn.Attachments = old.Attachments
	}
	turn.Steps = mergeSteps(old.Steps, read.Steps, rewound)
	// The tokens of steps that were lost are missing from the read as well.
	if turn.Tokens == nil || len(turn.Steps) > len(read.Steps) && old.Tokens != nil && old.Tokens.Input > turn.Tokens.Input {
		turn.Tokens = old.Tokens
	}
	return &turn
}

func mergeSteps(old, read []Step, rewound bool) []Step {
	old = slices.DeleteFunc(slices.Clone(old), func(step Step) bool { return step.Placeholder })
	byID := make(map[string]Step, len(old))
	for _, step := range old {
		byID[step.ID] = step
	}
	steps := make([]Step, len(read))
	for i, step := range read {
		if before, ok := byID[step.ID]; ok {
			step = mergeStep(before, step)
		}
		steps[i] = step
	}
	woven := Weave(old, steps, func(step Step) string { return step.ID }, true)
	if rewound && len(read) > 0 && !read[len(read)-1].Placeholder {
		last := read[len(read)-1].ID
		return woven[:1+slices.IndexFunc(woven, func(step Step) bool { return step.ID == last })]
	}
	return woven
}

func mergeStep(old, read Step) Step {
	if read.Placeholder {
		return old
	}
	if read.Kind == old.Kind {
		read.Text = cmp.Or(read.Text, old.Text)
	}
	if read.Tool != nil && old.Tool != nil && (read.Tool.Kind == old.Tool.Kind || read.Tool.Name == old.Tool.Name) {
		tool := *read.Tool
		tool.Path, tool.Command = cmp.Or(tool.Path, old.Tool.Path), cmp.Or(tool.Command, old.Tool.Command)
		tool.Arguments, tool.Diff = cmp.Or(tool.Arguments, old.Tool.Arguments), cmp.Or(tool.Diff, old.Tool.Diff)
		tool.Decision, tool.SubagentID = cmp.Or(tool.Decision, old.Tool.Decision), cmp.Or(tool.SubagentID, old.Tool.SubagentID)
		if tool.Output == "" {
			tool.Output, tool.OutputLength = old.Tool.Output, old.Tool.OutputLength
		}
		if read.EndedAt.IsZero() && !old.EndedAt.IsZero() && (tool.Status == StatusLoading || tool.Status == StatusCancelled || tool.Status == "") {
			// The call's result was lost.
			read.EndedAt, tool.Status, tool.ExitCode, tool.Error = old.EndedAt, old.Tool.Status, old.Tool.ExitCode, old.Tool.Error
		}
		read.Tool = &tool
	}
	return read
}

// WithValidTimes returns a copy of the turn less any time that RFC 3339 cannot express.
func (t *Turn) WithValidTimes() *Turn {
	turn := *t
	turn.StartedAt, turn.EndedAt = storable(turn.StartedAt), storable(turn.EndedAt)
	if !slices.ContainsFunc(turn.Steps, func(step Step) bool { return !isStorable(step.StartedAt) || !isStorable(step.EndedAt) }) {
		return &turn
	}
	turn.Steps = slices.Clone(turn.Steps)
	for i, step := range turn.Steps {
		turn.Steps[i].StartedAt, turn.Steps[i].EndedAt = storable(step.StartedAt), storable(step.EndedAt)
	}
	return &turn
}

func isStorable(t time.Time) bool {
	year := t.Year()
	return 0 <= year && year <= 9999
}

func storable(t time.Time) time.Time {
	if !isStorable(t) {
		return time.Time{}
	}
	return t
}
