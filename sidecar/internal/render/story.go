package render

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// Limits in characters, for text that has to fit on one line.
const (
	titleLimit = 100
	pathLimit  = 160
)

const modelWords = 5

// story is an attachment with its chats and turns numbered.
type story struct {
	Attachment
	chats []*storyChat
	turns map[Writer]*storyTurn
}

type storyChat struct {
	*chat.Chat
	number    int
	turns     []*storyTurn
	subagents []*chat.Chat
	opikURL   string
	// lines counts the added lines that its turns wrote.
	lines int
}

type storyTurn struct {
	*chat.Turn
	chat     *storyChat
	position int
	// label is how the comment refers to the turn: 3, or 2.3 among several chats.
	label string
	// tools are the turn's own calls, and those of its subagents.
	tools []*chat.Tool
	// changed counts the lines of the diff that it wrote or took out.
	changed int
}

func newStory(a Attachment) *story {
	s := &story{Attachment: a, turns: map[Writer]*storyTurn{}}
	for i, attached := range a.Chats {
		c := &storyChat{Chat: attached.Chat.Get(), number: i + 1, subagents: attached.Chat.Family()[1:], opikURL: linkTarget(attached.OpikURL)}
		for j, work := range attached.Chat.Work() {
			turn := &storyTurn{Turn: work.Turn(), chat: c, position: j, label: strconv.Itoa(cmp.Or(work.Turn().Number, j+1)), tools: toolsOf(work)}
			if len(a.Chats) > 1 {
				turn.label = fmt.Sprintf("%d.%s", c.number, turn.label)
			}
			c.turns = append(c.turns, turn)
			s.turns[Writer{c.ID, turn.ID}] = turn
		}
		s.chats = append(s.chats, c)
	}
	for _, file := range a.Files {
		for writer, lines := range file.Written {
			if turn := s.turns[writer]; turn != nil {
				turn.chat.lines, turn.changed = turn.chat.lines+lines, turn.changed+lines
			}
		}
		for _, removal := range file.Removals {
			if turn := s.turns[removal.Writer]; turn != nil {
				turn.changed += removal.Lines
			}
		}
	}
	return s
}

// toolsOf lists a turn's calls, with those of each subagent after the call that started it.
func toolsOf(work chat.Work) (tools []*chat.Tool) {
	addSubagents := func(call int) {
		for _, subagent := range work.StartedBy(call) {
			tools = append(tools, toolsOf(subagent)...)
		}
	}
	for i, step := range work.Turn().Steps {
		if step.Tool != nil {
			tools = append(tools, step.Tool)
			addSubagents(i)
		}
	}
	addSubagents(chat.NoCall)
	return tools
}

const maxURLBytes = 500

// linkTarget is a web address that cannot end its Markdown link early, or empty for anything else.
func linkTarget(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || len(address) > maxURLBytes {
		return ""
	}
	parsed.User = nil
	var target strings.Builder
	for _, char := range []byte(parsed.String()) {
		if char <= ' ' || strings.IndexByte("()<>\\`\"|@", char) >= 0 {
			fmt.Fprintf(&target, "%%%02X", char)
		} else {
			target.WriteByte(char)
		}
	}
	return target.String()
}

func (s *story) marker(part int) string {
	marker := Marker{Part: part, Mode: s.Mode}
	if part == 1 {
		marker.ChatIDs = lists.Map(s.chats, func(c *storyChat) string { return c.ID })
		marker.Agents = lists.Map(s.chats, func(c *storyChat) chat.Agent { return c.Agent })
	}
	return marker.line()
}

// agents lists those of the chats.
func (s *story) agents() []chat.Agent {
	return lists.Filter(chat.Agents, func(agent chat.Agent) bool {
		return slices.ContainsFunc(s.chats, func(c *storyChat) bool { return c.Agent == agent })
	})
}

// summary is the line that a chat is folded under.
func (s *story) summary(c *storyChat) string {
	title := summaryText(c.DisplayTitle(), titleLimit)
	if len(s.chats) > 1 {
		title = fmt.Sprintf("Chat %d: %s", c.number, title)
	}
	facts := []string{"<b>" + title + "</b>", english.Plural(len(c.turns), "prompt", "")}
	if len(s.agents()) > 1 {
		facts = slices.Insert(facts, 1, c.Agent.Name())
	}
	files, commands := map[string]bool{}, 0
	for _, turn := range c.turns {
		for _, tool := range turn.tools {
			if tool.Applied() && tool.Path != "" {
				files[tool.Path] = true
			}
		}
		commands += len(turn.commands())
	}
	if len(files) > 0 {
		facts = append(facts, english.Plural(len(files), "file", "")+" edited")
	}
	if commands > 0 {
		facts = append(facts, english.Plural(commands, "command", ""))
	}
	return strings.Join(facts, " · ")
}

func (c *storyChat) opikLink() string {
	if c.opikURL == "" {
		return ""
	}
	return "[Open in Opik](" + c.opikURL + ")"
}

const sentBy = "sent by "

func (t *storyTurn) heading() string {
	facts := []string{"#### Prompt " + t.label}
	if t.Simulated {
		facts = append(facts, sentBy+t.chat.Agent.Name())
	}
	if len(t.Attachments) > 0 {
		facts = append(facts, withAttachments)
	}
	if t.Model != "" {
		facts = append(facts, codeSpan(firstWords(t.Model, modelWords)))
	}
	return strings.Join(facts, " · ")
}

// withAttachments tells a reader that a prompt such as "fix this" points at something of its own.
const withAttachments = "with attachments"

// noPrompt holds the place of a prompt without words, or a reply that starts with a quotation would be taken for it.
const noPrompt = "> " + breaker

func (t *storyTurn) commands() []*chat.Tool {
	return lists.Filter(t.tools, func(tool *chat.Tool) bool { return strings.TrimSpace(tool.Command) != "" })
}
