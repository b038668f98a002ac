package browse

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/location"
)

// largestFile is that of which a line can be asked about. Git's side compares none larger.
const largestFile = 16 << 20

// Why gives the turns that wrote a line of the working tree, the latest writer first.
func (b *Browser) Why(ctx context.Context, params protocol.WhyParams) (protocol.WhyResult, error) {
	result := protocol.WhyResult{Writers: []protocol.Writer{}}
	if params.File == "" {
		return result, protocol.NewProblem(protocol.ProblemInvalid, "no file is named; give a file and a line, as in src/tax.go:42")
	}
	file := location.Parse(params.File)
	text, err := b.textOf(ctx, file, params.Text)
	if err != nil {
		return result, err
	}
	line, count := blame.LineOf(text, params.Line)
	if line == nil {
		return result, protocol.NewProblem(protocol.ProblemInvalid, "%s has no line %d; it has %d, counted from 1", file, params.Line, count)
	}
	w, err := b.Catalog.Workspace(ctx, string(file.Parent()))
	if err != nil {
		return result, err
	}
	writers, err := b.Catalog.Linker.Why(ctx, w, file, line)
	for _, writer := range writers {
		rows, err := b.Store.Rows(ctx, []string{writer.ChatID})
		if err != nil {
			return result, err
		}
		for _, row := range rows {
			result.Writers = append(result.Writers, protocol.Writer{
				ChatID: row.ID, Title: row.Title, TurnID: writer.Turn.ID, Turn: writer.Position, Prompt: writer.Turn.Prompt,
			})
		}
	}
	return result, err
}

func (b *Browser) textOf(ctx context.Context, file location.Location, unsaved *string) (string, error) {
	if unsaved != nil {
		return *unsaved, nil
	}
	var content []byte
	var err error
	if file.IsRemote() {
		content, err = b.ReadRemote(ctx, file)
	} else if info, statErr := os.Stat(string(file)); statErr == nil && (!info.Mode().IsRegular() || info.Size() > largestFile) {
		return "", protocol.NewProblem(protocol.ProblemInvalid, "%s is not a file of at most 16 MiB; name a source file", file)
	} else {
		content, err = os.ReadFile(string(file))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", protocol.NewProblem(protocol.ProblemNotFound, "there is no file %s; name a file of the working tree", file)
	}
	return string(content), err
}
