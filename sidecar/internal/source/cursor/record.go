package cursor

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/source/cursor/internal/agent"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// record is a chat's composerData, or a head: its short form in one of Cursor's indexes of chats.
type record struct {
	id     string
	fields rawjson.Object
}

// fromHeads are the fields that a head may have and its record lack.
var fromHeads = []string{
	"name", "createdAt", "lastUpdatedAt", "unifiedMode", "subagentInfo", "isBestOfNSubcomposer",
	"workspaceIdentifier", "agentLocation", "gitWorktree", "trackedGitRepos",
	"createdOnBranch", "committedToBranch", "activeBranch", "branches", "prBranchName", "lastMessageSentOnBranch",
}

// enrich fills in from a head. Archiving a chat changes only its head, so there the head wins.
func (r record) enrich(head rawjson.Object) {
	for _, name := range fromHeads {
		if r.fields[name].IsEmpty() {
			r.fields[name] = head[name]
		}
	}
	r.fields["isArchived"] = cmp.Or(head.First("isArchived"), r.fields["isArchived"])
}

func (r record) isDraft() bool { return r.fields["isDraft"].IsTrue() || r.id == "empty-state-draft" }

func (r record) state() agent.State {
	state, _ := agent.ParseState(agent.Unarmour(r.fields["conversationState"].Text())) // nothing depends on it alone
	return state
}

// head gives the chat without its turns.
func (r record) head() *chat.Chat {
	head := &chat.Chat{
		ID:            r.id,
		Source:        chat.SourceIDE,
		Title:         strings.TrimSpace(r.fields.First("name", "chatTitle").Text()),
		CreatedAt:     r.fields["createdAt"].Time(),
		UpdatedAt:     r.fields.First("lastUpdatedAt", "lastSendTime").Time(),
		Model:         r.fields["modelConfig"].Get("modelName").Text(),
		Mode:          modeOf(r.fields.First("unifiedMode", "forceMode")),
		Archived:      r.fields["isArchived"].IsTrue(),
		Parent:        r.parent(),
		Subagents:     r.fields["subagentComposerIds"].Texts(),
		Place:         r.place(),
		Costs:         costsOf(r.fields["usageData"]),
		ChosenAttempt: r.fields["selectedSubComposerId"].Text(),
		IsAttempt:     r.fields["isBestOfNSubcomposer"].IsTrue(),
	}
	if r.fields["isBestOfNParent"].IsTrue() || head.ChosenAttempt != "" {
		head.Attempts = r.fields["subComposerIds"].Texts()
		head.Subagents = slices.DeleteFunc(head.Subagents, func(id string) bool { return slices.Contains(head.Attempts, id) })
	}
	return head
}

// earlySubagentPrefix and the id of the call that started it make the id of an early subagent.
const earlySubagentPrefix = "task-"

func (r record) parent() *chat.Parent {
	if r.fields["isBestOfNSubcomposer"].IsTrue() {
		return nil
	}
	if parent := parentOf(r.fields["subagentInfo"]); parent != nil {
		return parent
	}
	if call, ok := strings.CutPrefix(r.id, earlySubagentPrefix); ok {
		return &chat.Parent{CallID: call}
	}
	return nil
}

func parentOf(info rawjson.Value) *chat.Parent {
	if !info.IsObject() || info.IsEmpty() {
		return nil
	}
	fields := info.Object()
	return &chat.Parent{ChatID: fields.First("parentComposerId", "parentAgentId").Text(), CallID: fields["toolCallId"].Text()}
}

var modeNames = map[int]string{1: "chat", 2: "agent", 3: "edit", 4: "custom", 5: "plan", 6: "debug"}

// modeOf reads a mode, which is a word in a record and a number in a message.
func modeOf(value rawjson.Value) string { return cmp.Or(modeNames[value.Int()], value.Text()) }

// costsOf leaves out a zero, which is what Cursor writes when it does not know.
func costsOf(usage rawjson.Value) []chat.Cost {
	var costs []chat.Cost
	for model, entry := range usage.Fields() {
		if cents, _ := entry.Get("costInCents").Number(); cents > 0 {
			costs = append(costs, chat.Cost{Model: strings.Clone(model), Cents: cents, Requests: entry.Get("amount").Int()})
		}
	}
	return costs
}

// newestKnownVersion only helps to tell a chat in a new shape from a draft. It never chooses how one is read.
const newestKnownVersion = 18

// seemsUsed reports whether a record in which no message was found must have some.
func (r record) seemsUsed() bool {
	named, prompted := !r.fields["name"].IsEmpty(), !r.fields["lastUpdatedAt"].IsEmpty()
	knownList := cmp.Or(r.fields["fullConversationHeadersOnly"], r.fields["conversation"], r.fields["headerLog"]) != ""
	switch {
	case r.fields["headerLog"].Get("count") == "0" || r.fields["isBestOfNParent"].IsTrue():
		return false
	case !knownList:
		return named || prompted
	case r.fields["status"] == `"none"`: // no request was ever made
		return false
	default:
		return named && (prompted || r.fields["_v"].Int() > newestKnownVersion)
	}
}

func (r record) version() string { return strconv.Itoa(r.fields["_v"].Int()) }

func (r record) isInCloud() bool {
	return strings.HasPrefix(r.id, "bc-") || !r.fields["createdFromBackgroundAgent"].IsEmpty()
}

// finish adds what the turns tell of the chat as a whole.
func finish(whole *chat.Chat, turns []chat.Turn) {
	whole.Turns = turns
	whole.CreatedAt = cmp.Or(whole.CreatedAt, turns[0].StartedAt)
	model := ""
	for _, turn := range turns {
		whole.UpdatedAt = clock.Latest(whole.UpdatedAt, turn.StartedAt, turn.EndedAt)
		model = cmp.Or(turn.Model, model)
		for _, step := range turn.Steps {
			if step.Tool != nil && step.Tool.SubagentID != "" && !slices.Contains(whole.Subagents, step.Tool.SubagentID) {
				whole.Subagents = append(whole.Subagents, step.Tool.SubagentID)
			}
		}
	}
	whole.Model = cmp.Or(whole.Model, model)
}

// listsNothing is true of an empty list of messages, and not of one that is missing or kept elsewhere.
func (r record) listsNothing() bool {
	return r.fields["fullConversationHeadersOnly"] == "[]" && r.fields["headerLog"].Get("count").Int() == 0 && !r.isInCloud()
}
