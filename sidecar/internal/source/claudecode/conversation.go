package claudecode

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// conversation makes turns of the lines of one chat, in the order of the file.
type conversation struct {
	session *session
	turns   []*turn
	// unanswered is a command or a notification, which is a turn only once a model answers it.
	unanswered *turn
	// early are the asides that wait for a turn.
	early []chat.Tool
	// under gives the turn that each line follows, or nil for one before the first.
	under map[lineID]*turn
	// calls are by their ids, and background ones also by those of their tasks.
	calls, background map[string]*call
	usage             map[lineID]*usage
	occurrences       map[string]int
	// chained means that the lines name their parents, so that a second prompt which names none starts over.
	chained bool
	// working means that the model is about to go on by itself, after a call.
	working bool
	// rewound means that a prompt has undone some turns.
	rewound bool
	// resumed means that earlier lines were skipped. looksBack is then set by a line that needs them.
	resumed, looksBack bool
}

// lineID stands for the id of a line or a message. It is 0 for none.
type lineID uint64

func idOf(id rawjson.Value) lineID {
	if id.IsEmpty() {
		return 0
	}
	return lineID(xxhash.Sum64String(string(id)))
}

type turn struct {
	chat.Turn
	// follows is the turn that the prompt was sent after, which after a rewind is not the last.
	// Once the turn has started, it is the one before it.
	follows *turn
	// queued means that the prompt was typed while the turn before it ran.
	queued bool
	// rootOfChain means that the prompt names no line before it.
	rootOfChain bool
	// promptless means that the file starts in the middle of the turn.
	promptless bool
	replies    []*usage
	// offset and state are those of a bookmark before the prompt.
	offset int64
	state  string
}

func newConversation(s *session, resumed bool) *conversation {
	return &conversation{
		session: s, resumed: resumed, under: map[lineID]*turn{}, calls: map[string]*call{}, background: map[string]*call{},
		usage: map[lineID]*usage{}, occurrences: map[string]int{},
	}
}

func (c *conversation) last() *turn {
	if len(c.turns) == 0 {
		return nil
	}
	return c.turns[len(c.turns)-1]
}

// add reports whether the line is new, and not one that was written twice.
func (c *conversation) add(r *record) bool {
	id, parent := idOf(r.id), idOf(r.parent)
	if _, repeated := c.under[id]; repeated && id != 0 {
		if r.kind == `"assistant"` {
			c.count(&r.message)
		}
		return false
	}
	follows, known := c.under[parent]
	switch {
	case known && parent != 0:
		c.chained = true
	case c.resumed && len(c.under) == 0:
		c.under[parent] = nil
	default:
		follows, c.looksBack = c.last(), c.looksBack || c.resumed && (r.kind == `"user"` || r.kind == `"assistant"`)
	}
	before := c.last()
	// Only what the user sends keeps to its parent. Other lines come late, and then hang on an earlier turn.
	if sent := c.take(r, follows); !sent || c.last() != before {
		follows = c.last()
	}
	c.under[id] = follows
	return true
}

func (c *conversation) take(r *record, follows *turn) (sent bool) {
	switch {
	case r.kind == `"assistant"`:
		c.addReply(r)
	case r.kind == `"user"` && r.message.has(resultBlock):
		c.addResults(r)
	case r.kind == `"user"`:
		c.addPrompt(r, readPrompt(r.message.blocks, r.injected, r.origin), follows, false)
		return true
	case r.subtype == `"local_command"`:
		if said := readPrompt([]block{{kind: textBlock, text: r.content}}, false, ""); said.kind != typed {
			c.addPrompt(r, said, follows, false)
		}
		return true
	case r.subtype == `"turn_duration"` && c.last() != nil:
		c.last().Finished, c.working = true, false
	case r.kind == `"attachment"` && r.attachment.Get("type") == `"queued_command"`:
		fields := r.attachment.Members()
		said := readPrompt(r.queuedBlocks(), r.injected || fields.Get("isMeta").IsTrue(), cmp.Or(fields.Get("origin"), r.origin))
		if said.kind == simulated {
			c.settleBackground(said.raw)
			c.addAsides(said.asides...)
		} else if fields.Get("commandMode") == `"prompt"` {
			c.addPrompt(r, said, c.last(), true)
		}
	case r.kind == `"attachment"`:
		if aside, ok := attachedFile(r.attachment.Members()); ok {
			c.addAsides(aside)
		}
	}
	return false
}

func (c *conversation) addPrompt(r *record, said prompt, follows *turn, queued bool) {
	switch said.kind {
	case typed:
		if r.parent == "null" && c.chained && len(c.turns) > 0 && c.turns[0].rootOfChain {
			follows = nil
		}
		c.start(c.newTurn(r, said, follows, queued))
	case simulated:
		c.settleBackground(said.raw)
		c.unanswered = c.newTurn(r, said, c.last(), c.working)
	case command:
		c.unanswered = c.newTurn(r, said, follows, queued || c.working)
	case localOutput:
		if c.working { // what comes next answers the turn that is running
			c.unanswered = nil
		}
	case usersShell:
		c.unanswered = nil
	case interruption:
		c.end(c.last())
	case injected:
	}
	c.addAsides(said.asides...)
}

// addAsides keeps those that come before the first turn for that turn.
func (c *conversation) addAsides(asides ...chat.Tool) {
	if t := c.last(); t != nil {
		t.Asides = append(t.Asides, asides...)
	} else if !c.resumed { // or else the turn before has them
		c.early = append(c.early, asides...)
	}
}

func (c *conversation) newTurn(r *record, said prompt, follows *turn, queued bool) *turn {
	t := &turn{follows: follows, queued: queued, rootOfChain: r.parent == "null", offset: c.session.offset, state: c.session.state(), Turn: chat.Turn{
		ID: r.id.Text(), Prompt: said.text, Attachments: said.attachments, Simulated: said.kind == simulated,
		StartedAt: r.timestamp.Time(), Mode: modeOf(r.mode), Plan: r.plan.Text(), Folder: c.session.otherFolder(r),
	}}
	if r.branch != `"HEAD"` {
		t.RecordedBranch = r.branch.Text()
	}
	if t.ID == "" {
		t.ID, c.looksBack = chat.PromptID(t.Prompt, c.occurrences[t.Prompt]), c.resumed
		c.occurrences[t.Prompt]++
	}
	c.session.hear(r, t.StartedAt)
	return t
}

// start takes a prompt that does not follow the last turn for a rewind. One that was queued may hang on any line.
func (c *conversation) start(t *turn) {
	if t.follows != c.last() && !t.queued {
		c.rewindTo(t.follows)
	}
	if t.follows = c.last(); t.follows != nil && t.queued {
		t.follows.Finished = true
	} else {
		c.end(t.follows)
	}
	t.Asides, c.early = c.early, nil
	c.turns, c.unanswered = append(c.turns, t), nil
}

// rewindTo keeps the turns that lead up to one, even those that an earlier rewind undid.
// To pass over a queued prompt proves no rewind.
func (c *conversation) rewindTo(last *turn) {
	var kept []*turn
	for t := last; t != nil; t = t.follows {
		kept = append(kept, t)
	}
	if slices.Reverse(kept); !slices.ContainsFunc(c.turns, func(t *turn) bool { return t.queued && t.follows == last }) {
		c.turns, c.rewound = kept, true
	}
}

// end leaves a turn's open calls as cancelled, until a late result says otherwise.
func (c *conversation) end(t *turn) {
	if c.working = false; t == nil {
		return
	}
	t.Finished = true
	for _, step := range t.Steps {
		if step.Tool != nil && step.Tool.Status == chat.StatusLoading {
			step.Tool.Status = chat.StatusCancelled
		}
	}
}

func (c *conversation) addPlaceholder(why error) {
	if t := c.last(); t != nil {
		t.Steps = append(t.Steps, chat.Placeholder("unread-"+strconv.Itoa(len(t.Steps)), why))
	}
}

func (c *conversation) finish() []chat.Turn {
	return lists.Map(c.turns, func(t *turn) chat.Turn {
		t.Tokens = tokensOf(t.replies)
		return t.Turn
	})
}
