package codex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source/internal/rawjson"
	"backstory/sidecar/internal/source/internal/tooltext"
)

// injectedStart matches what Codex writes in the user's name. Its tags have an underscore, which HTML's lack.
var injectedStart = regexp.MustCompile(`^\s*(?:<(?:[a-z]+(?:_[a-z]+)+|skill|heartbeat)[ >]|# AGENTS\.md instructions)`)

func isInjected(text string) bool {
	return injectedStart.MatchString(text) && strings.HasSuffix(strings.TrimSpace(text), ">")
}

// isSetting reports whether an event only repeats what the model is told before a chat, as the first ones did.
func isSetting(text string) bool {
	return isInjected(text) && (strings.HasPrefix(text, "<environment_context>") || strings.HasPrefix(text, "<user_instructions>"))
}

func (s *session) addPrompt(fields rawjson.Members) {
	text := strings.Join(textsOf(fields.First("message", "content")), "\n")
	if isSetting(text) {
		return
	}
	s.enter(turnIDOf(s.record.payload))
	prompt, attachments := requestIn(text)
	t := s.turnForPrompt()
	s.setPrompt(t, prompt)
	t.prompted, t.Simulated, s.ShowsPrompts = true, isInjected(text), true
	t.Attachments = attachments
	if context := strings.TrimSuffix(strings.TrimSpace(text), prompt); context != "" {
		t.Asides = append(t.Asides, tooltext.Aside("", "", context))
	}
	for _, attachment := range attachmentsOf(fields) {
		// A picture is also among the files that the editor mentions.
		if at := slices.IndexFunc(attachments, func(other chat.Attachment) bool { return other.Path == attachment.Path }); at >= 0 {
			t.Attachments[at] = attachment
		} else {
			t.Attachments = append(t.Attachments, attachment)
		}
	}
}

// turnForPrompt is the last turn if that still waits for its prompt, and otherwise a new one.
func (s *session) turnForPrompt() *turn {
	switch t := s.last(); {
	case t == nil || t.hasEnded():
		return s.open("")
	case !t.prompted && !t.hasAnswers():
		return t
	case t.codexID != "":
		return s.openPart(t)
	default:
		return s.open("")
	}
}

func (t *turn) hasAnswers() bool {
	// The summary of a compaction, which can come first, is no answer.
	return len(t.entries) > 0 && (t.Prompt != "" || t.hasWork())
}

func (s *session) setPrompt(t *turn, prompt string) {
	if t.codexID == "" && (t.ID == "" || prompt != t.Prompt) {
		if t.ID != "" {
			s.prompts[t.Prompt]--
		}
		t.ID, t.StartedAt = chat.PromptID(prompt, s.prompts[prompt]), s.now(t)
		s.prompts[prompt]++
	}
	if !t.placed {
		s.takeBranch(t)
	}
	t.Prompt, t.placed = prompt, true
}

// suggestPrompt offers a prompt for a turn that no event may give one.
func (s *session) suggestPrompt(prompt string, simulated bool) *turn {
	t := s.last()
	if t == nil || t.prompted || t.hasAnswers() || t.hasEnded() {
		return nil
	}
	s.setPrompt(t, prompt)
	t.Simulated = simulated
	return t
}

// addUserItem takes a message of the user's as the model saw it. In the oldest files there is nothing else.
func (s *session) addUserItem(fields rawjson.Members) {
	texts := textsOf(fields.Get("content"))
	if s.Folder == "" && len(texts) > 0 {
		s.workIn(folderInContext(texts[0]))
	}
	texts = lists.Filter(texts, func(text string) bool { return !isInjected(text) && !imageTag.MatchString(text) })
	prompt, attachments := requestIn(strings.Join(texts, "\n"))
	if prompt == "" {
		return
	}
	if t := s.last(); !s.ShowsPrompts && (t == nil || t.hasEnded() || t.codexID == "" && (t.prompted || t.hasAnswers())) {
		s.open("")
	}
	if t := s.suggestPrompt(prompt, false); t != nil {
		t.Attachments, t.prompted = append(attachments, attachmentsOf(fields)...), s.record.bare
	}
}

var imageTag = regexp.MustCompile(`^</?image[^\n]*>$`)

func (s *session) addReview(fields rawjson.Members) {
	s.enter(turnIDOf(s.record.payload))
	t := s.turnForPrompt()
	s.setPrompt(t, strings.TrimSpace("/review "+fields.Get("user_facing_hint").Text()))
}

var ciphertext = regexp.MustCompile(`^[\w+/=-]{64,}$`)

// addAgentMail takes what one agent sends to another: a subagent's task, or news that may set a chat going again.
func (s *session) addAgentMail(fields rawjson.Members) {
	text := strings.Join(textsOf(fields.Get("content")), "\n")
	header, body, hasHeader := strings.Cut(text, "\nPayload:\n")
	if !hasHeader {
		body = text
	}
	for block := range fields.Get("content").Items() {
		if sealed := block.Get("encrypted_content").Text(); !ciphertext.MatchString(sealed) {
			body += sealed
		}
	}
	body = strings.TrimSpace(cmp.Or(body, header))
	if s.thread.parent == nil || !strings.HasPrefix(header, "Message Type: NEW_TASK") {
		if t := s.last(); t != nil && t.Prompt == "" {
			s.suggestPrompt(body, s.thread.parent == nil)
		}
		return
	}
	t := s.turnForPrompt()
	s.setPrompt(t, body)
	t.prompted, t.Simulated = true, false
}
