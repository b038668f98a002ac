package attach

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/forge"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/lists"
)

func recordOf(chosen []chosenChat) index.Attachment {
	record := index.Attachment{ChatIDs: []string{}, Chats: map[string]index.PostedChat{}}
	for _, c := range chosen {
		record.ChatIDs = append(record.ChatIDs, c.ID)
		for _, each := range c.part {
			posted := index.PostedChat{TitleDigest: textDigest(each.Title), Turns: map[string]index.PostedTurn{}}
			for _, turn := range each.Turns {
				posted.Turns[turn.ID] = index.PostedTurn{Steps: len(turn.Steps), Digest: turnDigest(turn)}
			}
			record.Chats[each.ID] = posted
		}
	}
	return record
}

// turnDigest covers the text that a comment can show.
func turnDigest(turn chat.Turn) string {
	texts := []string{turn.Prompt, turn.Plan}
	for _, step := range turn.Steps {
		if texts = append(texts, step.Text); step.Tool != nil {
			texts = append(texts, step.Tool.Path, step.Tool.Command, step.Tool.Diff)
		}
	}
	return textDigest(texts...)
}

func textDigest(texts ...string) string {
	hash := sha256.New()
	for _, text := range texts {
		_, _ = fmt.Fprint(hash, len(text), ":", text) // a hash takes every write
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// asPosted cuts a chat back to what was posted of it, less the turns that have been rewritten.
func (c *candidate) asPosted(record index.Attachment) chosenChat {
	cut := func(chatID string, turn chat.Turn) chat.Turn {
		turn.Steps = turn.Steps[:min(record.Chats[chatID].Turns[turn.ID].Steps, len(turn.Steps))]
		return turn
	}
	rest := c.keeping(func(work chat.Work) bool {
		return turnDigest(cut(work.Chat.ID, *work.Turn())) == record.Chats[work.Chat.ID].Turns[work.Turn().ID].Digest
	})
	for _, each := range rest.part {
		each.Turns = lists.Map(each.Turns, func(turn chat.Turn) chat.Turn { return cut(each.ID, turn) })
		if textDigest(each.Title) != record.Chats[each.ID].TitleDigest {
			each.Title = ""
		}
	}
	return rest
}

// noteCommentGone takes the badges off, and keeps the chats for the next comment.
func (a *Attacher) noteCommentGone(ctx context.Context, d *draft) error {
	unlock, err := a.lockPull(ctx, d.pull)
	if err != nil {
		return err
	}
	defer unlock()
	record, err := a.Store.Attachment(ctx, &d.pull.PullRequest)
	if err != nil || record.URL != d.record.URL {
		return err
	}
	record.URL, d.record.URL = "", ""
	return a.Store.SaveAttachment(ctx, d.pull.PullRequest, record)
}

// MarkAttached gives rows the badge of the pull request last found for a branch. It asks no forge.
func (a *Attacher) MarkAttached(ctx context.Context, branchID int64, rows []protocol.Summary) (pull *protocol.PullRequest, hasComment bool, err error) {
	choices, err := a.Store.AttachChoices(ctx, branchID)
	if err != nil {
		return nil, false, err
	}
	pull = choices.PullRequest
	record, err := a.Store.Attachment(ctx, pull)
	if err != nil || record.URL == "" {
		return pull, false, err
	}
	c := chooser{AttachChoices: choices, branchID: branchID}
	for i, row := range rows {
		if !slices.Contains(record.ChatIDs, row.ID) {
			continue
		}
		badge := &protocol.Attached{Number: pull.Number, Repo: pull.Repo, URL: record.URL}
		if badge.Stale, err = a.hasNewerTurns(ctx, &c, row, record.Chats[row.ID]); err != nil {
			return nil, false, err
		}
		if row.Attached == nil {
			rows[i].Attached = badge
		} else if row.Attached.URL != badge.URL {
			rows[i].AlsoAttached = badge
		}
	}
	return pull, true, nil
}

// hasNewerTurns reports whether an update would add or lengthen a turn. It unpacks no turn, since lists must be quick.
func (a *Attacher) hasNewerTurns(ctx context.Context, c *chooser, row protocol.Summary, posted index.PostedChat) (bool, error) {
	turns, err := a.Store.TurnRows(ctx, row.ID)
	if err != nil {
		return false, err
	}
	turnLinks, err := a.Links.TurnLinks(ctx, row.ID)
	if err != nil {
		return false, err
	}
	links, err := a.Links.ChatLinks(ctx, []string{row.ID})
	outline := &chat.Chat{ID: row.ID, Removed: row.Removed, Turns: lists.Map(turns, func(turn index.TurnRow) chat.Turn {
		edits := lists.Map(turn.Files, func(index.EditedFile) chat.Step { return chat.Step{Tool: &chat.Tool{Kind: chat.ToolEdit}} })
		return chat.Turn{ID: turn.ID, Removed: turn.Removed, Links: turnLinks[turn.ID], Steps: edits}
	})}
	of := newCandidate(chat.Family{outline})
	of.link, of.there, of.posted = linkTo(links[row.ID], c.branchID), true, &posted
	for i, taken := range c.turns(of) {
		if then, wasPosted := posted.Turns[turns[i].ID]; taken && (!wasPosted || turns[i].StepCount > then.Steps) {
			return true, err
		}
	}
	return false, err
}

func linkTo(links chat.Links, branchID int64) *chat.BranchLink {
	if at := slices.IndexFunc(links.Branches, func(l chat.BranchLink) bool { return l.BranchID == branchID }); at >= 0 {
		return &links.Branches[at]
	}
	return nil
}

// markedChats lists the chats that the comments' markers name.
func markedChats(posted []forge.Posted) []string {
	return lists.Union(lists.Map(posted, func(comment forge.Posted) []string { return comment.Marker.ChatIDs })...)
}
