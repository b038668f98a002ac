package review_test

import (
	"testing"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/claudetest"
	"backstory/sidecar/internal/dev/forgetest"
	"backstory/sidecar/internal/lists"
)

func TestAReviewerIsToldEachChatsAgent(t *testing.T) {
	p := underReview(t)
	p.says(p.forge.Bodies(forgetest.Me), "with **Cursor**", "!agents=")
	apptest.Equal(t, p.fetch().Chats[0].Agent, "cursor")

	p.Repo.Append("tip.go", apptest.Code("tip")...)
	p.Claude().Turn("Add tips", claudetest.Write(p.Repo.Path("tip.go"), apptest.Code("tip")...))
	p.Repo.Commit("Add tips")
	p.attach(protocol.AttachParams{})
	p.says(p.forge.Bodies(forgetest.Me), "with **Cursor** (", "and **Claude Code** (`"+claudetest.Model+"`).", "</b> · Claude Code · 1 prompt")
	p.pull("tax")
	agents := func() []string {
		return lists.Map(p.fetch().Chats, func(c protocol.Summary) string { return c.Title + ": " + c.Agent })
	}
	apptest.Equal(t, agents(), []string{"Add tips: claude-code", "Add sales tax: cursor"})
	result, err := p.reviewer.Why(t.Context(), protocol.WhyParams{File: p.clone.Path("tip.go"), Line: 2})
	apptest.Must(t, err)
	apptest.Equal(t, result.Writers[0].Agent, "claude-code")

	p.editComment("agents=cursor,claude-code", "agents=cursor,next-year")
	apptest.Equal(t, agents(), []string{"Add tips: next-year", "Add sales tax: cursor"})
	for _, edit := range [][2]string{{"cursor,next-year", "cursor,**bold**"}, {"cursor,**bold**", "cursor"}} {
		p.editComment(edit[0], edit[1])
		_, err = p.tryFetch(0)
		p.says(err, "does not name each chat's agent")
	}
}
