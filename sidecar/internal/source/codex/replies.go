package codex

import (
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/markdown"
	"backstory/sidecar/internal/source/internal/rawjson"
)

func (s *session) addMessage(fields rawjson.Members) {
	switch fields.Get("role").Text() {
	case "user":
		s.addUserItem(fields)
	case "assistant":
		if t := s.current(); !t.answered {
			s.addText(t, chat.StepText, strings.Join(textsOf(fields.Get("content")), ""), true)
		}
	}
}

func (s *session) addReply(fields rawjson.Members) {
	if text := strings.Join(textsOf(fields.First("message", "content")), ""); text != compactionNotice {
		t := s.current()
		t.dropEchoes()
		s.addText(t, chat.StepText, text, false)
	}
}

// compactionNotice is what older versions say in the model's name after a compaction.
const compactionNotice = "Compact task completed"

// dropEchoes leaves a turn's replies to its events, which lack the markup that is not meant for the user.
func (t *turn) dropEchoes() {
	if t.answered {
		return
	}
	t.answered = true
	t.entries = slices.DeleteFunc(t.entries, func(e entry) bool {
		if e.echo {
			delete(t.ids, string(e.Kind)+e.Text)
		}
		return e.echo
	})
}

func (s *session) addText(t *turn, kind chat.StepKind, text string, echo bool) {
	if strings.TrimSpace(text) == "" {
		return
	}
	for _, piece := range markdown.WithThinkingApart(chat.Step{Kind: kind, Text: text, StartedAt: s.now(t)}) {
		piece.ID = t.newID(string(piece.Kind) + piece.Text)
		t.entries = append(t.entries, entry{Step: piece, echo: echo})
	}
}

// addOnce is addText for what several records repeat.
func (s *session) addOnce(kind chat.StepKind, text string) {
	if t := s.current(); t.ids[string(kind)+text] == 0 {
		s.addText(t, kind, text, false)
	}
}

func (s *session) addThinking(fields rawjson.Members) {
	for _, name := range []string{"text", "summary", "summary_text", "content", "raw_content"} {
		for _, text := range textsOf(fields.Get(name)) {
			s.addOnce(chat.StepThinking, text)
		}
	}
}

func (s *session) addError(fields rawjson.Members) {
	s.addOnce(chat.StepError, fields.Get("message").Text())
}

// compact drops the summary that the model has just written for itself. The record's own history is all repetition.
func (s *session) compact(fields rawjson.Members) {
	t := s.last()
	if t == nil || len(t.entries) == 0 {
		return
	}
	if last := t.entries[len(t.entries)-1]; last.echo && strings.Contains(fields.Get("message").Text(), last.Text) {
		t.entries = t.entries[:len(t.entries)-1]
	}
}

func (s *session) addPlan(fields rawjson.Members) {
	if plan := strings.TrimSpace(fields.Get("text").Text()); plan != "" {
		t := s.current()
		t.dropEchoes()
		t.Plan, t.proposed = plan, true
	}
}

// setToDos makes the latest to-do list the plan of a turn that proposed no other.
func (t *turn) setToDos(list rawjson.Value) {
	var lines []string
	for item := range list.Items() {
		box := "- [ ] "
		if item.Get("status").Text() == "completed" {
			box = "- [x] "
		}
		if step := item.Get("step").Text(); step != "" {
			lines = append(lines, box+step)
		}
	}
	if !t.proposed && len(lines) > 0 {
		t.Plan = strings.Join(lines, "\n")
	}
}
