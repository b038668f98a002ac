package usage_test

import (
	"context"
	"testing"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/usage"
)

// oneChat is all that a Reporter needs, with no index, git or agent behind it.
type oneChat []index.TurnUsage

func (oneChat) AllChats(context.Context) ([]string, error)                      { return []string{"tax"}, nil }
func (oneChat) ChatsInRepo(context.Context, int64) ([]string, error)            { return nil, nil }
func (oneChat) Family(_ context.Context, ids []string) ([]string, error)        { return ids, nil }
func (oneChat) Head(_ context.Context, id string) (*chat.Chat, error)           { return &chat.Chat{ID: id}, nil }
func (oneChat) CatchUp(context.Context) error                                   { return nil }
func (c oneChat) TurnUsages(context.Context, string) ([]index.TurnUsage, error) { return c, nil }

func (oneChat) Rows(context.Context, []string) ([]index.Row, error) {
	return []index.Row{{ID: "tax"}}, nil
}

func (oneChat) ChatLinks(context.Context, []string) (map[string]chat.Links, error) { return nil, nil }

func (oneChat) TurnLinks(context.Context, string) (map[string]chat.TurnLinks, error) { return nil, nil }

func (oneChat) BranchChats(context.Context, *linker.Workspace, string) (int64, []string, error) {
	return 0, nil, nil
}

func (oneChat) Workspace(context.Context, string) (*linker.Workspace, error) {
	return nil, protocol.NewProblem(protocol.ProblemNoRepository, "not a checkout")
}

func TestOutsideACheckoutTheMachineIsCountedInTheUsersDays(t *testing.T) {
	evening := time.Date(2026, 3, 1, 22, 0, 0, 0, time.UTC)
	turns := oneChat{{ID: "late", StartedAt: evening, Tokens: &chat.Tokens{Input: 70, Output: 7}}}
	reporter := usage.Reporter{Store: turns, Links: turns, Catalog: turns, Now: func() time.Time { return evening.In(time.FixedZone("", 9*60*60)) }}

	result, err := reporter.Usage(t.Context(), protocol.UsageParams{Folder: "/notes", By: protocol.ByDay})
	apptest.Must(t, err)
	apptest.Equal(t, *result.Rows[0].Name, "2026-03-02")
	apptest.Equal(t, result.Total.Tokens, &protocol.Tokens{Input: 70, Output: 7})

	_, err = reporter.Usage(t.Context(), protocol.UsageParams{Folder: "/notes", Branch: "tax", By: protocol.ByDay})
	apptest.Equal(t, protocol.IsProblem(err, protocol.ProblemNoRepository), true)
}
