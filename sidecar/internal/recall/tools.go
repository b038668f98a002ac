package recall

import (
	"context"
	"fmt"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/outbound"
)

// Pages are sized to leave an agent most of its context.
const (
	listPageSize   = 20
	searchPageSize = 10
	chatPageBytes  = 24_000
	excerptLength  = 200
)

// ListParams names a branch's chats, or the repository's. The tags describe the fields to an agent.
type ListParams struct {
	Branch string `json:"branch,omitempty" jsonschema:"a branch of this repository; by default the one that is checked out"`
	All    bool   `json:"all,omitempty" jsonschema:"list the chats of the whole repository instead of one branch"`
	Page   int    `json:"page,omitempty" jsonschema:"the nextPage of an earlier answer"`
}

// SearchParams looks for words.
type SearchParams struct {
	Query string `json:"query" jsonschema:"words that must all be in a chat; punctuation is text, not syntax"`
	Page  int    `json:"page,omitempty" jsonschema:"the nextPage of an earlier answer"`
}

// ChatParams names a chat, or one turn of it.
type ChatParams struct {
	ID      string `json:"id" jsonschema:"the chat's id, or a unique prefix of it"`
	TurnID  string `json:"turnId,omitempty" jsonschema:"read only this turn, as search_chats or why named it"`
	Turn    int    `json:"turn,omitempty" jsonschema:"read only the turn of this number, from 1, as resume_branch gave it"`
	Details bool   `json:"details,omitempty" jsonschema:"include thinking, diffs and tool output, which are long"`
	Page    int    `json:"page,omitempty" jsonschema:"the page to read, from 1"`
}

// Page is one page of chats.
type Page struct {
	Chats    []ListedChat `json:"chats"`
	NextPage *int         `json:"nextPage"`
}

// ListedChat is a chat in a list. TurnID and Snippet say where a search matched.
type ListedChat struct {
	ID          string     `json:"id"`
	Title       string     `json:"title"`
	Agent       string     `json:"agent"`
	FirstPrompt string     `json:"firstPrompt"`
	UpdatedAt   *time.Time `json:"updatedAt"`
	TurnCount   int        `json:"turnCount"`
	Branches    []string   `json:"branches"`
	TurnID      string     `json:"turnId,omitempty"`
	Snippet     string     `json:"snippet,omitempty"`
	// SubagentID names the subagent of that turn in which the match is.
	SubagentID string `json:"subagentId,omitempty"`
	// Author and Note are set for a fetched chat.
	Author string `json:"author,omitempty"`
	Note   string `json:"note,omitempty"`
}

func listed(released outbound.Chat) ListedChat {
	c := released.Get()
	recalled := ListedChat{
		ID: c.ID, Title: chat.Excerpt(c.DisplayTitle(), excerptLength), Agent: c.Agent.ID(), UpdatedAt: protocol.Known(c.UpdatedAt.UTC()),
		TurnCount: len(c.Turns), Branches: lists.Map(c.Links.Branches, func(branch chat.BranchLink) string { return branch.Name }),
	}
	if recalled.Author = c.Author; c.Author != "" {
		recalled.Note = thirdParty(c.Author)
	}
	if len(c.Turns) > 0 {
		recalled.FirstPrompt = chat.Excerpt(c.Turns[0].Prompt, excerptLength)
	}
	return recalled
}

// List gives chats, newest first.
func (r *Recall) List(ctx context.Context, params ListParams) (result Page, err error) {
	ids := r.chats
	if !params.All {
		if _, ids, err = r.branchChats(ctx, params.Branch); err != nil {
			return result, err
		}
	}
	if ids, err = admitted(ctx, r, ids, func(id string) string { return id }, params.Page, listPageSize); err != nil {
		return result, err
	}
	if ids, result.NextPage, err = pageOf(ids, params.Page, listPageSize); err != nil {
		return result, err
	}
	chats, err := lists.Try(ctx, ids, func(ctx context.Context, id string) (outbound.Chat, error) {
		return r.load(ctx, id, outline, outbound.Asked{})
	})
	result.Chats = lists.Map(chats, listed)
	return result, err
}

// Chat gives one page of a chat as Markdown. Being named, it may be one that its agent no longer has.
// A turn that was taken back is never given: an agent may have its id from before, and its word is not the user's.
func (r *Recall) Chat(ctx context.Context, params ChatParams) (string, error) {
	id, err := r.resolve(ctx, params.ID)
	if err != nil {
		return "", err
	}
	redacted, err := r.read(ctx, id, params.Details)
	if outbound.IsWithheld(err) {
		return "", errNoSuchChat
	} else if err != nil {
		return "", err
	}
	position, err := positionAskedFor(redacted.Get(), params)
	if err != nil {
		return "", err
	}
	pages := redacted.pagesOf(position)
	page, next, err := pageOf(pages, params.Page, 1)
	if err != nil {
		return "", err
	}
	text := page[0]
	if author := redacted.Get().Author; author != "" {
		text = thirdParty(author) + "\n\n" + text
	}
	if next == nil {
		return text, nil
	}
	return fmt.Sprintf("%s\n[Page %d of %d. Call get_chat again with page %d for more.]", text, *next-1, len(pages), *next), nil
}

func positionAskedFor(c *chat.Chat, params ChatParams) (int, error) {
	at := params.Turn - 1
	switch {
	case params.TurnID != "":
		if at = slices.IndexFunc(c.Turns, func(turn chat.Turn) bool { return turn.ID == params.TurnID }); at < 0 {
			return 0, protocol.NewProblem(protocol.ProblemNotFound, "the chat has no turn with that id; leave turnId out to read all of it")
		}
	case params.Turn == 0:
		return wholeChat, nil
	case at < 0 || at >= len(c.Turns):
		return 0, protocol.NewProblem(protocol.ProblemNotFound, "the chat has no turn %d; they go from 1 to %d", params.Turn, len(c.Turns))
	}
	return at, nil
}
