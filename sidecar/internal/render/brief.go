package render

import (
	"cmp"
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
	// rows are those of the file table.
	rows int
}

// sheddings are what a brief gives up until it fits, in order. What the AI said goes before what it was asked,
// and the file table goes last.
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

// shrink is for a brief that is still too long: it shows fewer turns, then fewer chats, then fewer files.
func (d *detail) shrink(s *story) (changed bool) {
	switch {
	case d.turns > 0:
		d.turns = min(d.turns, len(s.turns)) * 2 / 3
	case d.chats > 0:
		d.chats = min(d.chats, len(s.chats)) * 2 / 3
	case d.rows > 0:
		d.rows /= 2
	default:
		return false
	}
	return true
}

// briefWriter writes one attempt at a brief, and notes what it leaves out.
type briefWriter struct {
	*story
	detail
	// overview, files and record are the same in every attempt.
	overview, record string
	files            []fileRow
	recordsAll       bool
	omitted          []string
}

func (s *story) brief() string {
	w := briefWriter{story: s, overview: s.overview(), files: s.fileRows()}
	w.record, w.recordsAll = s.record()
	w.detail = detail{reply: s.MaxBytes, plan: s.MaxBytes, prompt: s.MaxBytes, commands: all, turns: all, chats: all, rows: all}
	for attempt := 0; ; attempt++ {
		body := w.write()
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
func (w *briefWriter) write() string {
	w.omitted = nil
	if len(w.files) > w.rows {
		w.omit("some files")
	}
	if !w.recordsAll {
		w.omit(unrecordedFiles)
	}
	var chats string
	for i, c := range w.story.chats {
		if i == w.detail.chats {
			w.omit(english.Plural(len(w.story.chats)-i, "chat", ""))
			break
		}
		if chats = paragraphs(chats, w.chat(c, w.MaxBytes-len(chats))); len(chats) > w.MaxBytes {
			return chats
		}
	}
	if len(w.story.chats) == 1 { // one click is enough
		chats = strings.Replace(chats, "<details>", "<details open>", 1)
	}
	if len(w.omitted) > 0 {
		chats = paragraphs(leftOut(w.omitted)+" `backstory attach --mode full` posts every prompt and reply.", chats)
	}
	return paragraphs(w.marker(1)+"\n"+title, w.overview, fileTable(w.files, w.rows), details("Prompts, replies and commands", chats), footer, w.record) + "\n"
}

const (
	footer = "<sub>Put together by Backstory from the chats, less thinking and tool output. " +
		"Run <code>backstory fetch</code> for the prompt behind each line.</sub>"
	unrecordedFiles = "the writers of some files' lines"
)

func leftOut(omitted []string) string {
	return "Shortened to fit. Left out: " + english.WordSeries(omitted, "and") + "."
}

func (w *briefWriter) omit(what string) {
	if !slices.Contains(w.omitted, what) {
		w.omitted = append(w.omitted, what)
	}
}

// chat keeps as many turns as the detail allows.
func (w *briefWriter) chat(c *storyChat, room int) string {
	blocks, kept := []string{c.opikLink()}, c.mostWanted(w.detail.turns)
	for i, skipped := 0, 0; i < len(c.turns) && room >= 0; i++ {
		if kept[i] {
			turn := w.turn(c.turns[i])
			blocks, room = append(blocks, turn), room-len(turn)
		} else if skipped++; i+1 == len(c.turns) || kept[i+1] {
			w.omit("some prompts")
			blocks, skipped = append(blocks, "_"+english.Plural(skipped, "prompt", "")+" left out_"), 0
		}
	}
	return details(w.summary(c), paragraphs(blocks...))
}

// mostWanted picks the positions of so many turns: those that a reviewer's blame will ask for, then the first and the last ones.
func (c *storyChat) mostWanted(count int) map[int]bool {
	fromEnds := func(t *storyTurn) int { return min(2*t.position, 2*(len(c.turns)-t.position)-1) }
	turns := slices.SortedFunc(slices.Values(c.turns), func(a, b *storyTurn) int { return cmp.Or(b.changed-a.changed, fromEnds(a)-fromEnds(b)) })
	return lists.Set(lists.Map(turns[:min(count, len(turns))], func(t *storyTurn) int { return t.position }))
}

func (w *briefWriter) turn(t *storyTurn) string {
	blocks := []string{t.heading(), cmp.Or(quote(w.text(t.Prompt, w.prompt, "prompts")), noPrompt)}
	if plan := w.text(t.PlanApart(), w.plan, "plans"); plan != "" {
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
	items := lists.Map(commands, func(tool *chat.Tool) string {
		return "- " + codeSpan(commandLine(tool)) + " · " + postedOutcome(t.chat.Source, tool)
	})
	return paragraphs(heading, strings.Join(items, "\n"))
}

// links is the comment of link mode, which has no chat text but titles.
func (s *story) links() string {
	const ending = "<sub>Put together by Backstory. Opening a link needs access to the Opik project.</sub>\n"
	const roomForCount = 40
	body := paragraphs(s.marker(1)+"\n"+title, english.Plural(len(s.chats), "chat", "")+" with "+english.WordSeries(lists.Map(s.agents(), boldName), "and")+".") + "\n"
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
