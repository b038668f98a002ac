package render

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"

	"github.com/dustin/go-humanize/english"
)

const all = math.MaxInt

// detail says how much of each thing a brief shows. Texts are in bytes, and the rest are counts.
type detail struct {
	reply, plan, prompt int
	// commands are those of one turn, and turns those of one chat.
	commands, turns, chats int
	// listed is the length of the overview's lists, and rows that of its table.
	listed, rows int
}

// sheddings are what a brief gives up until it fits, in order. What the AI said goes before what it was asked,
// and the overview goes last.
var sheddings = []func(*detail){
	func(d *detail) { d.reply, d.rows = 4000, 200 },
	func(d *detail) { d.reply, d.plan, d.prompt, d.commands = 2000, 6000, 8000, 30 },
	func(d *detail) { d.reply, d.plan, d.prompt = 1200, 4000, 4000 },
	func(d *detail) { d.reply, d.plan, d.commands, d.rows = 700, 2000, 12, 100 },
	func(d *detail) { d.reply, d.prompt, d.commands = 400, 2000, 6 },
	func(d *detail) { d.reply, d.plan, d.prompt, d.commands = 200, 800, 1000, 3 },
	func(d *detail) { d.reply, d.rows = 0, 60 },
	func(d *detail) { d.plan, d.prompt, d.commands = 0, 500, 0 },
	func(d *detail) { d.prompt = 240 },
	func(d *detail) { d.prompt, d.rows = 120, 30 },
}

// shrink is for a brief that is still too long: it shows fewer turns, then fewer chats, then less of the overview.
func (d *detail) shrink(s *story) (changed bool) {
	switch {
	case d.turns > 0:
		d.turns = min(d.turns, len(s.turns)) * 2 / 3
	case d.chats > 0:
		d.chats = min(d.chats, len(s.chats)) * 2 / 3
	case d.rows > 0 || d.listed > 0:
		d.rows, d.listed = d.rows/2, d.listed/2
	default:
		return false
	}
	return true
}

// briefWriter writes one attempt at a brief, and notes what it leaves out.
type briefWriter struct {
	*story
	detail
	withModel bool
	omitted   []string
}

func (s *story) brief() string {
	o := s.overview()
	w := briefWriter{story: s, withModel: len(s.models()) > 1}
	w.detail = detail{reply: s.MaxBytes, plan: s.MaxBytes, prompt: s.MaxBytes, commands: all, turns: all, chats: all, listed: 8, rows: all}
	for attempt := 0; ; attempt++ {
		body := w.write(o)
		if len(body) <= s.MaxBytes {
			return body
		}
		if attempt < len(sheddings) {
			sheddings[attempt](&w.detail)
		} else if !w.shrink(s) {
			return body
		}
	}
}

// write gives up as soon as the comment is too long, so an attempt costs no more than one comment's worth of work.
func (w *briefWriter) write(o overview) string {
	w.omitted = nil
	if len(o.files) > w.rows {
		w.omit("some files")
	}
	body := paragraphs(w.marker(1)+"\n"+title, o.write(w.listed, w.rows), chatsHeading)
	for i, c := range w.story.chats {
		if i == w.detail.chats {
			w.omit(english.Plural(len(w.story.chats)-i, "chat", ""))
			break
		}
		if body = paragraphs(body, w.chat(c, w.MaxBytes-len(body))); len(body) > w.MaxBytes {
			return body
		}
	}
	note := ""
	if len(w.omitted) > 0 {
		note = "Shortened to fit one comment. Left out: " + english.WordSeries(w.omitted, "and") + ". `backstory attach --mode full` posts everything."
	}
	return paragraphs(body, note, footer) + "\n"
}

const footer = "<sub>Put together by Backstory from the chats themselves. Thinking and tool output are left out.</sub>"

func (w *briefWriter) omit(what string) {
	if !slices.Contains(w.omitted, what) {
		w.omitted = append(w.omitted, what)
	}
}

// chat keeps the first and the last turns when it cannot keep all.
func (w *briefWriter) chat(c storyChat, room int) string {
	blocks := []string{c.opikLink()}
	skipped := max(0, len(c.turns)-w.detail.turns)
	gap := (len(c.turns) - skipped + 1) / 2
	for i := 0; i < len(c.turns) && room >= 0; i++ {
		if skipped > 0 && i == gap {
			w.omit("some prompts")
			blocks = append(blocks, "_"+english.Plural(skipped, "prompt", "")+" left out_")
			i += skipped - 1
			continue
		}
		turn := w.turn(c.turns[i])
		blocks, room = append(blocks, turn), room-len(turn)
	}
	return details(w.summary(c), paragraphs(blocks...))
}

func (w *briefWriter) turn(t *storyTurn) string {
	blocks := []string{t.heading(w.withModel), quote(w.text(t.Prompt, w.prompt, "prompts"))}
	if plan := w.text(t.Plan, w.plan, "plans"); plan != "" {
		blocks = append(blocks, details("Plan", plan))
	}
	return paragraphs(append(blocks, w.text(t.ClosingReply(), w.reply, "replies"), w.commandList(t))...)
}

func (w *briefWriter) text(markdown string, limit int, kind string) string {
	switch markdown = strings.TrimSpace(markdown); {
	case len(markdown) <= limit:
		return prose(markdown)
	case limit == 0:
		w.omit("the " + kind)
		return ""
	default:
		w.omit("the ends of long " + kind)
		return prose(strings.TrimSpace(head(markdown, limit)) + " …")
	}
}

// commandList keeps a turn's last commands, which show the state that it left things in.
func (w *briefWriter) commandList(t *storyTurn) string {
	commands := t.commands()
	if len(commands) == 0 {
		return ""
	}
	if w.commands == 0 {
		w.omit("the commands")
		return ""
	}
	heading := "Commands:"
	if len(commands) > w.commands {
		w.omit("earlier commands")
		heading = fmt.Sprintf("The last %d of %d commands:", w.commands, len(commands))
		commands = commands[len(commands)-w.commands:]
	}
	items := lists.Map(commands, func(tool *chat.Tool) string { return commandItem(tool) })
	return paragraphs(heading, strings.Join(items, "\n"))
}

// links is the comment of link mode, which has no chat text but titles.
func (s *story) links() string {
	const ending = "<sub>Put together by Backstory. Opening a link needs access to the Opik project.</sub>\n"
	const roomForCount = 40
	body := paragraphs(s.marker(1)+"\n"+title, english.Plural(len(s.chats), "chat", "")+" with **Cursor**.") + "\n"
	for i, c := range s.chats {
		item := "\n- " + excerpt(c.DisplayTitle(), titleLimit)
		if link := c.opikLink(); link != "" {
			item += " · " + link
		}
		if len(body)+len(item)+len(ending)+roomForCount > s.MaxBytes {
			body += moreItem(len(s.chats)-i, "more chat")
			break
		}
		body += item
	}
	return paragraphs(body, ending)
}
