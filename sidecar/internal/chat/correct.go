package chat

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
)

// A merge keeps what a new read lacks. These rules keep it from keeping what an older reader only got wrong.

// Corrected returns what is worth merging of a turn that an older reader stored.
func (t *Turn) Corrected(read *Turn, source Source) *Turn {
	turn := *t
	// A time without seconds comes from a tag in the prompt's message. A read that names attachments has seen that.
	if (source == SourceTranscript || source == SourceCLI && len(read.Attachments) > 0) && t.StartedAt.Truncate(time.Minute).Equal(t.StartedAt) {
		turn.Attachments, turn.StartedAt = nil, read.StartedAt
	}
	// A transcript's steps are only numbered, so after one that differs, the numbers mean other steps.
	// Elsewhere a step has its message's id, and the right one replaces the wrong one.
	shared := min(len(t.Steps), len(read.Steps))
	if source == SourceTranscript && !slices.EqualFunc(t.Steps[:shared], read.Steps[:shared], saysTheSame) {
		turn.Steps = nil
	}
	return &turn
}

func saysTheSame(old, read Step) bool {
	if old.Tool == nil || read.Tool == nil {
		return read.Placeholder || old.Kind == read.Kind && old.Text == read.Text
	}
	a, b := old.Tool, read.Tool
	return a.Name == b.Name && a.Arguments == b.Arguments && a.Diff == b.Diff && (b.Output == "" || a.Output == b.Output)
}

// WasCutFrom reports whether an older reader made the turn out of another's content: that one, as it is read now, has
// gained this one's first or last words.
func (t *Turn) WasCutFrom(old, read *Turn) bool {
	before, now := old.content(), read.content()
	return slices.ContainsFunc([]string{t.Prompt, t.ClosingReply()}, func(text string) bool {
		line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
		return line != "" && strings.Count(now, line) > strings.Count(before, line)
	})
}

// IsMisreadingOf reports whether an older reader left the prompt in its wrapper, or cut it at a line or a tag.
func (t *Turn) IsMisreadingOf(read *Turn) bool {
	if t.Prompt == "" || read.Prompt == "" {
		return false
	}
	held := t.content()
	return strings.Contains(held, read.Prompt+"\n</") || strings.Contains(held, read.Prompt+"</") ||
		endsAfterTag(t.Prompt, read.Prompt) || endsAfterTag(read.Prompt, t.Prompt) || strings.HasPrefix(read.Prompt, t.Prompt+"\n")
}

func endsAfterTag(text, end string) bool {
	before, ok := strings.CutSuffix(text, end)
	return ok && strings.HasSuffix(strings.TrimSpace(before), ">")
}

func (t *Turn) content() string {
	texts := []string{t.Prompt}
	for _, step := range t.Steps {
		if texts = append(texts, step.Text); step.Tool != nil {
			var arguments any
			_ = json.Unmarshal([]byte(step.Tool.Arguments), &arguments) // a call may have none
			texts = append(texts, fmt.Sprint(arguments), step.Tool.Diff, step.Tool.Output)
		}
	}
	return strings.Join(texts, "\n")
}
