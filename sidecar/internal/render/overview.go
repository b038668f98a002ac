package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

const title = "### The AI chats behind this change"

const (
	// overviewWords leaves the rest of a screen's 250 to the title, the folds and the footer.
	overviewWords = 205
	// askingWords are kept for the chats, however much there is to look at.
	askingWords = 45
	maxModels   = 3
	maxAsked    = 12
)

// overview is what a reviewer sees without a click. It fits one screen.
func (s *story) overview() string {
	var text string
	for listed := 5; listed > 0; listed-- {
		if text = paragraphs(s.opening(listed), s.lookHere(listed), s.checkResults(listed+1)); wordCount(text) <= overviewWords-askingWords {
			break
		}
	}
	return paragraphs(text, s.asked(overviewWords-wordCount(text)))
}

func wordCount(markdown string) int { return len(strings.Fields(markdown)) }

// firstWords is text on one line of at most so many words, and of a few characters for each.
func firstWords(text string, limit int) string {
	const perWord = 9
	if words := strings.Fields(oneLine(text, perWord*limit)); len(words) > limit {
		return strings.Join(words[:limit], " ") + "…"
	}
	return oneLine(text, perWord*limit)
}

// andMore ends a list that was cut.
func andMore(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("%d more", len(items)-limit))
}

func (s *story) opening(listed int) string {
	who := english.PluralWord(len(s.chats), "This chat", "These chats")
	var share string
	if written, added := s.lineShare(); s.Commit != "" && added == 0 {
		share = fmt.Sprintf("**No lines are added**, as of %s. ", codeSpan(clip(s.Commit, 7)))
	} else if s.Commit != "" {
		share = fmt.Sprintf("**%s wrote %d of %d added lines**, as of %s. ", who, written, added, codeSpan(clip(s.Commit, 7)))
	}
	return fmt.Sprintf("%s%s in %s with %s.", share, english.Plural(len(s.turns), "prompt", ""), english.Plural(len(s.chats), "chat", ""), s.agentsAndModels(listed))
}

// agentsAndModels names every agent. Where words are short, they share the room for one agent's models.
func (s *story) agentsAndModels(listed int) string {
	agents := s.agents()
	return english.WordSeries(lists.Map(agents, func(agent chat.Agent) string {
		models := andMore(lists.Map(s.models(agent), codeSpan), min(maxModels, max(maxModels/len(agents), listed)))
		switch {
		case len(models) == 0:
			return boldName(agent)
		case len(agents) == 1:
			return boldName(agent) + ", using " + english.WordSeries(models, "and")
		default:
			return boldName(agent) + " (" + english.WordSeries(models, "and") + ")"
		}
	}), "and")
}

func boldName(agent chat.Agent) string { return "**" + agent.Name() + "**" }

func (s *story) lineShare() (written, added int) {
	for _, file := range s.Files {
		added += file.Added
	}
	for _, c := range s.chats {
		written += c.lines
	}
	return written, added
}

// models lists those of an agent's attached turns, in order of first use. A chat's own is only its latest choice,
// so it stands in only where no turn names one.
func (s *story) models(agent chat.Agent) []string {
	var models []string
	add := func(model string) bool {
		if model = firstWords(model, modelWords); model != "" && !slices.Contains(models, model) {
			models = append(models, model)
		}
		return model != ""
	}
	for _, c := range lists.Filter(s.chats, func(c *storyChat) bool { return c.Agent == agent }) {
		for _, each := range slices.Insert(slices.Clone(c.subagents), 0, c.Chat) {
			named := false
			for i := range each.Turns {
				named = add(each.Turns[i].Model) || named
			}
			if !named {
				add(each.Model)
			}
		}
	}
	return models
}

// asked has a line for each chat that fits in so many words, those that wrote the most first.
func (s *story) asked(words int) string {
	chats := slices.SortedStableFunc(slices.Values(s.chats), func(a, b *storyChat) int { return b.lines - a.lines })
	list := func(count, length int) string {
		lines := lists.Map(chats[:count], func(c *storyChat) string { return s.askedLine(c, length) })
		return paragraphs("**Asked for**", strings.Join(lines, "\n")+moreItem(len(chats)-count, "more chat"))
	}
	count, length := min(len(chats), maxAsked), 40
	for ; wordCount(list(count, length)) > words && length > 16; length -= 4 {
	}
	for ; count > 0 && wordCount(list(count, length)) > words; count-- {
	}
	if count == 0 {
		return ""
	}
	return list(count, length)
}

const titleWords = 10

// activeMarks would still act between HTML tags on a line of Markdown.
var activeMarks = regexp.MustCompile("[\\\\*_~`\\[\\]$]")

func (s *story) askedLine(c *storyChat, length int) string {
	var parts []string
	if c.Title != "" {
		parts = append(parts, "<b>"+activeMarks.ReplaceAllString(summaryText(firstWords(c.Title, titleWords), titleLimit), `\$0`)+"</b>")
	}
	asks := func(t *storyTurn) bool { return !t.OnlyAgrees() && strings.TrimSpace(t.Prompt) != "" }
	switch first, main := lists.Find(c.turns, asks), c.mainRequest(); {
	case first != nil && main != "" && main != first.Prompt:
		parts = append(parts, gist(first.Prompt, length/2)+" → "+gist(main, length/2))
	case first != nil:
		parts = append(parts, gist(first.Prompt, length))
	case len(parts) == 0:
		parts = append(parts, gist(c.DisplayTitle(), length))
	}
	line := "- " + strings.Join(parts, ": ")
	if len(s.chats) > 1 && c.lines > 0 {
		line += fmt.Sprintf(" (%s)", english.Plural(c.lines, "line", ""))
	}
	return line
}

// mainRequest is behind more than half of what a chat changed, or is "". A chat often starts with a mere question.
func (c *storyChat) mainRequest() string {
	total, byRequest := 0, map[string]int{}
	for _, turn := range c.turns {
		if turn.changed > 0 {
			total, byRequest[turn.request()] = total+turn.changed, byRequest[turn.request()]+turn.changed
		}
	}
	for request, changed := range byRequest {
		if 2*changed > total {
			return request
		}
	}
	return ""
}

func moreItem(n int, noun string) string {
	if n <= 0 {
		return ""
	}
	return "\n- and " + english.Plural(n, noun, "")
}

// request is what a turn was asked to do: for a "yes", the prompt that led to it.
func (t *storyTurn) request() string {
	request, _ := t.chat.Request(t.position)
	return request
}
