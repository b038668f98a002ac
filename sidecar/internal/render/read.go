package render

import (
	"cmp"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// Reading is what somebody's comments say. All of it is untrusted, and its text is printable.
type Reading struct {
	Mode protocol.AttachMode
	// ChatIDs are in the order by which the record names them. Chats are those of which a prompt is still there.
	ChatIDs []string
	Chats   []*chat.Chat
	// Record is nil for a comment that has none. It may name prompts that are not there.
	Record *blame.Record
}

// LinesWithoutPrompt counts the recorded lines whose prompts were left out for room, or cut out by hand.
func (r Reading) LinesWithoutPrompt() (lines int) {
	if r.Record == nil {
		return 0
	}
	for _, file := range r.Record.Files {
		for _, run := range file.Runs {
			id := r.ChatIDs[run.Chat-1]
			c := lists.Find(r.Chats, func(c *chat.Chat) bool { return c.ID == id })
			if id != "" && (c == nil || !slices.ContainsFunc(c.Turns, func(turn chat.Turn) bool { return turn.Number == run.Turn })) {
				lines += run.End - run.Start
			}
		}
	}
	return lines
}

// maxCommentBytes is well above what Backstory posts.
const maxCommentBytes = 1 << 20

// The length is checked apart, since a counted repeat of these classes takes 7 ms to compile.
var chatID = regexp.MustCompile(`^[\pL\pN_.:=+-]+$`)

const mostChatIDBytes = 200

// agentID also takes an agent that only a newer Backstory knows.
var agentID = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)

// Read takes Backstory's comments from among those of one author, oldest first. Its Mode is "" if there are none.
func Read(bodies []string) (Reading, error) {
	parts, first, err := partsOf(bodies)
	if err != nil || len(parts) == 0 {
		return Reading{}, err
	}
	if len(first.ChatIDs) == 0 || len(lists.Union(first.ChatIDs)) < len(first.ChatIDs) ||
		slices.ContainsFunc(first.ChatIDs, func(id string) bool { return len(id) > mostChatIDBytes || !chatID.MatchString(id) }) {
		return Reading{}, damaged("its first line does not list its chats")
	}
	if len(first.Agents) != len(first.ChatIDs) || slices.ContainsFunc(first.Agents, func(agent chat.Agent) bool { return !agentID.MatchString(agent.ID()) }) {
		return Reading{}, damaged("its first line does not name each chat's agent")
	}
	var r reader
	for i, id := range first.ChatIDs {
		r.chats = append(r.chats, &readChat{id: id, agent: first.Agents[i], turns: map[int]*readTurn{}})
	}
	for _, part := range parts {
		r.readComment(part)
	}
	reading := Reading{Mode: cmp.Or(first.Mode, protocol.ModeBrief), ChatIDs: first.ChatIDs}
	for _, c := range r.chats {
		if len(c.turns) > 0 {
			reading.Chats = append(reading.Chats, c.finished())
		}
	}
	switch len(r.records) {
	case 0:
		return reading, nil
	case 1:
		record, err := parseRecord(r.records[0], len(r.chats))
		reading.Record = &record
		return reading, err
	default:
		return Reading{}, damaged("it has several records of lines")
	}
}

// partsOf puts the comments in order. Of copies, the oldest counts, as it does when they are edited.
func partsOf(bodies []string) (parts []string, first Marker, err error) {
	byPart := map[int]string{}
	for _, body := range withoutNotesAbove(bodies) {
		kind, ours := strings.CutPrefix(strings.TrimSpace(body), markerFamily)
		kind, _, _ = strings.Cut(kind, " ")
		marker, marked := ParseMarker(body)
		switch {
		case !ours:
		case len(body) > maxCommentBytes:
			return nil, first, protocol.NewProblem(protocol.ProblemInvalid, "its comment is too large, at over 1 MiB; ask the author to attach again")
		case !marked && kind != "v1" && version.MatchString(kind):
			return nil, first, errNewer
		case !marked:
			return nil, first, damaged("its first line cannot be read")
		case byPart[marker.Part] == "":
			if byPart[marker.Part] = body; marker.Part == 1 {
				first = marker
			}
		}
	}
	if byPart[1] == "" { // without it, the others name no chat
		return nil, first, nil
	}
	for _, part := range slices.Sorted(maps.Keys(byPart)) {
		parts = append(parts, byPart[part])
	}
	return parts, first, nil
}

// withoutNotesAbove finds a comment whose author typed something above its first line, unless there is a proper one.
func withoutNotesAbove(bodies []string) []string {
	if slices.ContainsFunc(bodies, func(body string) bool { marker, _ := ParseMarker(body); return marker.Part == 1 }) {
		return bodies
	}
	return lists.Map(bodies, func(body string) string {
		if above, rest, found := strings.Cut(body, "\n"+markerOpening); found && !strings.Contains(above, "```") && !strings.Contains(above, markerFamily) {
			return markerOpening + rest
		}
		return body
	})
}

// reader follows a comment's own structure, which chat text cannot imitate: there, outside code, a < is escaped and a
// heading has five marks.
type reader struct {
	chats   []*readChat
	records []string

	title string
	turn  *readTurn
	// into takes the next line, and is nil outside a turn.
	into *strings.Builder
	// nested means that a fold inside the turn is open.
	nested bool
}

type readChat struct {
	id, title string
	agent     chat.Agent
	turns     map[int]*readTurn
}

type readTurn struct {
	facts               string
	prompt, plan, reply strings.Builder
}

var (
	chatSummary = regexp.MustCompile(`^<summary><b>(.*?)</b>`)
	chatNumber  = regexp.MustCompile(`^Chat \d+: `)
	turnHeading = regexp.MustCompile(`^#### Prompt (?:(\d{1,6})\.)?(\d{1,6})\b(.*)$`)
	turnModel   = regexp.MustCompile(" · `([^`]+)`")
	turnsGap    = regexp.MustCompile(`^_[\d,]+ prompts? left out_$`)
	htmlTag     = regexp.MustCompile(`</?\w+>`)
	commandList = regexp.MustCompile(`(?:^|\n\n)((?:Commands|The last \d+ of \d+ commands):\n(?:\n- .*)+)$`)
)

func (r *reader) readComment(body string) {
	r.turn, r.into, r.nested = nil, nil, false
	_, body, _ = strings.Cut(printable(strings.TrimSpace(body)), "\n")
	// The last line is never chat text, so a record there counts whatever an edit by hand has done to the lines before it.
	if at := strings.LastIndex(body, markerFamily); at >= 0 && !strings.Contains(body[at:], "\n") {
		body, r.records = body[:at], append(r.records, body[at:])
	}
	var open fence
	hidden := false
	for line := range strings.Lines(body) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case hidden:
			hidden = !strings.Contains(line, "-->")
		case open.takes(line):
			r.addText(line)
		case strings.HasPrefix(line, "<!--"):
			if hidden = !strings.Contains(line, "-->"); strings.HasPrefix(line, markerFamily) {
				r.records = append(r.records, line)
			}
		default:
			r.readLine(line)
		}
	}
}

func (r *reader) readLine(line string) {
	switch summary := chatSummary.FindStringSubmatch(line); {
	case summary != nil:
		if r.title, r.turn, r.into, r.nested = summary[1], nil, nil, false; len(r.chats) > 1 {
			r.title = chatNumber.ReplaceAllString(r.title, "")
		}
	case strings.HasPrefix(line, "#### "):
		r.openTurn(turnHeading.FindStringSubmatch(line))
	case r.turn == nil, strings.HasPrefix(line, "<details"), turnsGap.MatchString(line):
	case line == "<summary>Plan</summary>":
		r.into, r.nested = &r.turn.plan, true
	case strings.HasPrefix(line, "<summary>"):
		r.into, r.nested = &r.turn.reply, true
		r.addText(html.UnescapeString(htmlTag.ReplaceAllString(line, "")))
	case strings.HasPrefix(line, "</details>") && r.nested:
		r.into, r.nested = &r.turn.reply, false
	case strings.HasPrefix(line, "</details>"):
		r.turn, r.into = nil, nil
	default:
		r.addText(line)
	}
}

// openTurn is given no heading for a subagent's turn, which is passed over.
func (r *reader) openTurn(heading []string) {
	if r.turn, r.into, r.nested = nil, nil, false; heading == nil {
		return
	}
	place, _ := strconv.Atoi(cmp.Or(heading[1], "1"))
	number, _ := strconv.Atoi(heading[2])
	if place < 1 || place > len(r.chats) || number < 1 {
		return
	}
	c := r.chats[place-1]
	if r.turn = c.turns[number]; r.turn != nil { // continued from the comment before
		r.into = &r.turn.reply
		return
	}
	r.turn = &readTurn{facts: heading[3]}
	c.title, c.turns[number], r.into = cmp.Or(c.title, r.title), r.turn, &r.turn.prompt
}

// addText takes the quotation under a turn's heading for its prompt.
func (r *reader) addText(line string) {
	if r.turn == nil {
		return
	}
	if r.into == &r.turn.prompt {
		quoted, isQuoted := strings.CutPrefix(line, ">")
		if isQuoted {
			line = strings.TrimPrefix(quoted, " ")
		} else if line == "" && r.turn.prompt.Len() == 0 {
			return
		} else {
			r.into = &r.turn.reply
		}
	}
	r.into.WriteString(line + "\n")
}

func (c *readChat) finished() *chat.Chat {
	title := oneLine(visible(html.UnescapeString(c.title)), titleLimit)
	return &chat.Chat{ID: c.id, Title: title, Agent: c.agent, Turns: lists.Map(slices.Sorted(maps.Keys(c.turns)), func(number int) chat.Turn {
		read := c.turns[number]
		turn := chat.Turn{
			ID: chat.NumberedID(number), Number: number, Prompt: restored(read.prompt.String()), Plan: restored(read.plan.String()),
			Simulated: strings.Contains(read.facts, " · "+sentBy),
		}
		if strings.Contains(read.facts, withAttachments) {
			turn.Attachments = []chat.Attachment{{Name: "attachments that the comment leaves out"}}
		}
		if model := turnModel.FindStringSubmatch(read.facts); model != nil {
			turn.Model = firstWords(visible(model[1]), modelWords)
		}
		// The commands were run before the closing reply, though the comment lists them after it.
		reply, commands := restored(read.reply.String()), ""
		if at := commandList.FindStringSubmatchIndex(reply); at != nil {
			reply, commands = reply[:at[0]], reply[at[2]:]
		}
		for _, step := range []chat.Step{{ID: "commands", Text: commands}, {ID: "reply", Text: reply}} {
			if step.Kind = chat.StepText; step.Text != "" {
				turn.Steps = append(turn.Steps, step)
			}
		}
		return turn
	})}
}
