package render

import (
	"fmt"
	"strings"

	"backstory/sidecar/internal/chat"
)

// pager fills comments one after another. Each closes the chat that it is in, and the next opens it again.
type pager struct {
	*story
	// record ends the first comment.
	record string
	// room is the size of a comment, less its heading and footer.
	room  int
	pages []string
	page  strings.Builder
	// summary is the current chat's, and open says whether this page has its <details> yet.
	summary string
	open    bool
	// turn is the heading of the turn being written, to repeat after a break.
	turn string
}

const closeDetails = "\n\n</details>"

func (s *story) full() []string {
	const roomForHeading = 160
	p := pager{story: s, room: s.MaxBytes - roomForHeading - len(footer)}
	record, whole := s.record()
	p.record = record
	overview, rows := s.overview(), s.fileRows()
	var table string
	for limit := 200; ; limit /= 2 {
		if table = fileTable(rows, limit); table == "" || len(overview)+len(table) <= p.roomOnPage()*2/3 {
			break
		}
	}
	if p.page.WriteString(paragraphs(overview, table)); !whole {
		p.page.WriteString("\n\n" + leftOut([]string{unrecordedFiles}))
	}
	for _, c := range s.chats {
		p.chat(c)
	}
	p.turnPage()
	for i, page := range p.pages {
		heading := title
		if len(p.pages) > 1 {
			heading += fmt.Sprintf(" (part %d of %d)", i+1, len(p.pages))
		}
		p.pages[i] = paragraphs(s.marker(i+1)+"\n"+heading, strings.TrimSpace(page), footer, record) + "\n"
		record = ""
	}
	return p.pages
}

func (p *pager) chat(c *storyChat) {
	p.summary, p.turn = p.story.summary(c), ""
	p.add(c.opikLink())
	for _, turn := range c.turns {
		p.writeTurn(turn.heading(), c.Source, turn.Turn)
	}
	for _, subagent := range c.subagents {
		for i := range subagent.Turns {
			p.writeTurn("#### Subagent · "+excerpt(subagent.DisplayTitle(), 60), subagent.Source, &subagent.Turns[i])
		}
	}
	p.closeChat()
}

func (p *pager) writeTurn(heading string, source chat.Source, turn *chat.Turn) {
	// A piece has to fit on a page of its own, under the headings that are repeated there.
	limit := p.room - len(details(p.summary, heading)) - 100
	pieces := prosePieces(turn.Prompt, limit, quote)
	if len(pieces) == 0 {
		pieces = []string{noPrompt}
	}
	p.turn = ""
	p.add(paragraphs(heading, pieces[0]))
	p.turn = heading
	p.add(pieces[1:]...)
	p.add(prosePieces(turn.PlanApart(), limit, func(plan string) string { return details("Plan", plan) })...)
	for _, step := range turn.Steps {
		p.add(stepPieces(source, step, limit)...)
	}
}

func stepPieces(source chat.Source, step chat.Step, limit int) []string {
	switch tool := step.Tool; {
	case step.Kind == chat.StepText:
		return prosePieces(step.Text, limit, func(reply string) string { return reply })
	case step.Kind == chat.StepError:
		return []string{"**Error:** " + excerpt(step.Text, 200)}
	case tool == nil:
		return nil
	case strings.TrimSpace(tool.Command) != "":
		words := postedOutcome(source, tool)
		return split(printable(tool.Command), limit, func(part string) string {
			return paragraphs("Command · "+words, codeBlock("sh", part))
		})
	case tool.Kind == chat.ToolEdit || tool.Kind == chat.ToolDelete:
		return editPieces(source, tool, limit)
	default:
		return nil
	}
}

func editPieces(source chat.Source, tool *chat.Tool, limit int) []string {
	verb := editVerb(source, tool)
	if tool.Diff == "" {
		return []string{verb + " " + codeSpan(oneLine(tool.Path, pathLimit))}
	}
	added, removed := tool.LineCounts()
	summary := strings.TrimSpace(fmt.Sprintf("%s <code>%s</code> %s", verb, summaryText(tool.Path, pathLimit), lineCounts(added, removed)))
	return split(printable(tool.Diff), limit, func(part string) string { return details(summary, codeBlock("diff", part)) })
}

func editVerb(source chat.Source, tool *chat.Tool) string {
	switch {
	case !tool.Applied():
		words, _ := outcome(source, tool)
		return "Not applied (" + words + "):"
	case tool.Kind == chat.ToolDelete:
		return "Deleted"
	default:
		return "Edited"
	}
}

func (p *pager) add(pieces ...string) {
	for _, piece := range pieces {
		if piece == "" {
			continue
		}
		if p.page.Len() > 0 && p.page.Len()+len(p.opening())+len(piece)+len("\n\n"+closeDetails) > p.roomOnPage() {
			continued := p.open
			p.turnPage()
			if continued && p.turn != "" {
				piece = paragraphs(p.turn+" · continued", piece)
			}
		}
		p.page.WriteString(p.opening() + "\n\n" + piece)
		p.open = true
	}
}

// roomOnPage allows for the first comment's marker, which lists the chats, and its record.
func (p *pager) roomOnPage() int {
	if len(p.pages) == 0 {
		return p.room - len(p.marker(1)) - len(p.record)
	}
	return p.room
}

func (p *pager) opening() string {
	if p.open {
		return ""
	}
	return "\n\n" + strings.TrimSuffix(details(p.summary, ""), closeDetails)
}

func (p *pager) closeChat() {
	if p.open {
		p.page.WriteString(closeDetails)
		p.open = false
	}
}

func (p *pager) turnPage() {
	p.closeChat()
	p.pages = append(p.pages, p.page.String())
	p.page.Reset()
}
