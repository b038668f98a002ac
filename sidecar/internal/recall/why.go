package recall

import (
	"context"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/wire"
)

const (
	promptLength = 1000
	mostWriters  = 10
)

// WhyParams names some lines of the working tree.
type WhyParams struct {
	File    string `json:"file" jsonschema:"a path relative to the repository's root, or an absolute one inside it"`
	Line    int    `json:"line" jsonschema:"the line's number, from 1"`
	EndLine int    `json:"endLine,omitempty" jsonschema:"the last line of a range that starts at line"`
}

// Why gives the turns that wrote some lines, the latest writer first.
func (r *Recall) Why(ctx context.Context, params WhyParams) (result protocol.WhyResult, err error) {
	file := r.workspace.Root.Resolve(params.File)
	if !r.workspace.Root.Contains(file) && r.workspace.PathOf(file) == "" {
		return result, protocol.NewProblem(protocol.ProblemInvalid, "that file is outside this repository; give a path relative to its root")
	}
	found, err := r.Writers(ctx, protocol.WhyParams{File: string(file), Line: params.Line, EndLine: params.EndLine})
	if err != nil {
		return result, err
	}
	if result.Writers, err = r.releasedWriters(ctx, found.Writers); err != nil {
		return result, err
	}
	for _, writer := range result.Writers {
		if writer.Author != nil {
			found.Warnings = lists.Union(found.Warnings, []string{thirdParty(*writer.Author)})
		}
	}
	if len(found.Warnings) == 0 {
		return result, nil
	}
	_, warnings, err := r.Gate.Release(ctx, outbound.Request{Texts: lists.Map(found.Warnings, advice.ForAgent), Roots: []string{string(r.workspace.Root)}})
	result.Warnings = lists.Map(warnings, outbound.Text.String)
	return result, err
}

func (r *Recall) releasedWriters(ctx context.Context, found []protocol.Writer) ([]protocol.Writer, error) {
	writers, released := []protocol.Writer{}, map[string]*chat.Chat{}
	for _, writer := range found {
		if len(writers) == mostWriters {
			break
		}
		if released[writer.ChatID] == nil {
			released[writer.ChatID] = &chat.Chat{}
			if redacted, ok, err := r.offered(ctx, writer.ChatID); err != nil {
				return nil, err
			} else if ok {
				released[writer.ChatID] = redacted.Get()
			}
		}
		if safe := wire.Writer(released[writer.ChatID], writer.TurnID); safe.ChatID != "" {
			safe.Title, safe.Prompt = chat.Excerpt(safe.Title, excerptLength), chat.Excerpt(safe.Prompt, promptLength)
			safe.Request = chat.Excerpt(safe.Request, promptLength)
			// The local writer is not redacted, so it gives only what holds no chat text.
			safe.Turn, safe.Commit, safe.PullRequest, safe.Match = writer.Turn, writer.Commit, writer.PullRequest, writer.Match
			writers = append(writers, safe)
		}
	}
	return writers, nil
}
