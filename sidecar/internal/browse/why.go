package browse

import (
	"cmp"
	"context"
	"slices"

	"backstory/protocol"
	"backstory/sidecar/internal/blame"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/linker"
	"backstory/sidecar/internal/lists"
)

// Blame gives the turn that wrote each line of a file.
func (b *Browser) Blame(ctx context.Context, params protocol.BlameParams) (protocol.BlameResult, error) {
	result := protocol.BlameResult{Ranges: []protocol.BlameRange{}}
	file, err := b.openFile(ctx, params)
	if err != nil {
		return result, err
	}
	defer file.close()
	if err := b.Catalog.CatchUpOn(ctx, file.workspace); err != nil {
		return result, err
	}
	runs, err := b.writtenRuns(ctx, file)
	if err != nil {
		return result, err
	}
	result.Ranges, err = b.rangesOf(ctx, file.git, runs, params.Excerpts)
	if params.WithText {
		result.Text = &file.Text
	}
	result.Path, result.Commit, result.Warnings = file.Path, protocol.Known(file.sameIn), file.warnings
	result.Outdated = file.workspace.Outdated != nil
	return result, err
}

// Why gives the turns that wrote some lines, the latest writer first.
func (b *Browser) Why(ctx context.Context, params protocol.WhyParams) (protocol.WhyResult, error) {
	result := protocol.WhyResult{Writers: []protocol.Writer{}}
	file, err := b.openFile(ctx, protocol.BlameParams{File: params.File, Revision: params.Revision, Text: params.Text})
	if err != nil {
		return result, err
	}
	defer file.close()
	first, last := params.Line, cmp.Or(params.EndLine, params.Line)
	for _, line := range []int{first, last} {
		if count := file.lineCount(); line < 1 || line > count {
			return result, protocol.NewProblem(protocol.ProblemInvalid, "%s has no line %d; it has %d, counted from 1", params.File, line, count)
		}
	}
	if last < first {
		return result, protocol.NewProblem(protocol.ProblemInvalid, "the range %d-%d ends before it begins; name the first line first", first, last)
	}
	var fetchWarnings []string
	var fetchErr error
	if params.Fetch {
		fetchWarnings, fetchErr = b.FetchBehind(ctx, file.workspace, file.git, file.FileVersion, blame.Run{Start: first - 1, End: last})
	}
	// After the fetch, which shows that having no chats of one's own is no problem.
	if err := b.Catalog.CatchUpOn(ctx, file.workspace); err != nil {
		return result, err
	}
	runs, err := b.writtenRuns(ctx, file)
	if err != nil {
		return result, err
	}
	runs = lists.Filter(runs, func(run linker.WrittenRun) bool { return run.Start < last && run.End >= first })
	slices.SortStableFunc(runs, func(a, b linker.WrittenRun) int { return cmp.Compare(b.At, a.At) })
	ranges, err := b.rangesOf(ctx, file.git, runs, false)
	for _, r := range ranges {
		switch at := slices.IndexFunc(result.Writers, func(w protocol.Writer) bool { return w.ChatID == r.ChatID && w.TurnID == r.TurnID }); {
		case at < 0:
			result.Writers = append(result.Writers, r.Writer)
		case r.Match == protocol.MatchChanged:
			result.Writers[at].Match = r.Match
		}
	}
	if result.Warnings = append(file.warnings, fetchWarnings...); fetchErr != nil {
		if len(result.Writers) == 0 {
			return result, fetchErr
		}
		result.Warnings = append(result.Warnings, fetchErr.Error())
	}
	return result, err
}

func (b *Browser) writtenRuns(ctx context.Context, file *openedFile) ([]linker.WrittenRun, error) {
	defer func() {
		if cause := file.workspace.Outdated; cause != nil && b.Catalog.Excuse(cause) == nil {
			file.warnings = append(file.warnings, catalog.Outdated(cause).Message)
		}
	}()
	if file.absent {
		return b.Catalog.Linker.BlameAbsent(ctx, file.workspace, file.git, file.FileVersion)
	}
	found, err := b.Catalog.Linker.Blame(ctx, file.workspace, file.git, file.FileVersion)
	if file.sameIn = found.Commit; found.Incomplete {
		file.warn("Git lacks some of the history of %s, as in a shallow or partial clone, so its older lines are not traced; `git fetch --unshallow` may help.")
	}
	return found.Runs, err
}
