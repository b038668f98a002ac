package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/source"
	"backstory/sidecar/internal/source/cursor"
)

// Doctor reads everything, and reports on it. It gives no warnings, since those name paths.
func (a *App) Doctor(ctx context.Context, _ protocol.None) (protocol.DoctorResult, error) {
	result := protocol.DoctorResult{
		Version: a.config.Version, System: runtime.GOOS + "/" + runtime.GOARCH, ReaderVersion: cursor.ReaderVersion,
	}
	quiet := *a.catalog
	quiet.Warn = func(protocol.Problem) {}
	counts, err := quiet.RereadAll(ctx)
	if err != nil {
		return result, err
	}
	reports, err := a.index.StoreReports(ctx)
	if err != nil {
		return result, err
	}
	ids, err := a.index.AllChats(ctx)
	if err != nil {
		return result, err
	}
	links, err := a.index.Links.Report(ctx, ids)
	if err != nil {
		return result, err
	}
	result.Chats, result.Unreadable = counts.Chats, counts.Unreadable
	result.InRepository, result.OnBranch, result.Repositories = links.InRepo, links.OnBranch, links.Repos
	result.Stores = lists.Map(a.ingester.Stores(), func(store source.Store) protocol.StoreReport {
		return a.storeReport(store, cmp.Or(reports[store.ID()], &index.StoreReport{}))
	})
	result.GitProblems = a.gitProblems(ctx, links.Problems)
	result.Text = doctorText(result)
	return result, nil
}

func (a *App) storeReport(store source.Store, counts *index.StoreReport) protocol.StoreReport {
	report := protocol.StoreReport{
		Kind: store.Kind().Name, Location: store.Description(), Chats: counts.Chats, Unreadable: counts.Unreadable,
		Unknown: append([]string{}, counts.Unknown...),
		Skipped: lists.Map(slices.Sorted(maps.Keys(counts.Skips)), func(reason string) protocol.SkippedRows {
			return protocol.SkippedRows{Reason: reason, Count: counts.Skips[reason]}
		}),
	}
	if failure := a.ingester.Failure(store.ID()); failure != nil {
		if ofFile, ok := errors.AsType[*fs.PathError](failure); ok {
			failure = ofFile.Err
		}
		cause := strings.TrimPrefix(failure.Error(), "cannot read "+store.ID()+": ")
		report.Failure = new(strings.ReplaceAll(cause, store.ID(), report.Location))
	}
	return report
}

// gitProblems numbers the checkouts in place of naming them. What git said may hold anything, so it is redacted.
func (a *App) gitProblems(ctx context.Context, problems []linkdb.Problem) []string {
	gate := a.gate.ForBatch(ctx)
	numbers := map[location.Location]int{}
	return lists.Map(problems, func(problem linkdb.Problem) string {
		numbers[problem.Root] = cmp.Or(numbers[problem.Root], len(numbers)+1)
		message := "(withheld, since it could not be redacted)"
		unnamed := strings.ReplaceAll(problem.Message, string(problem.Root), "(checkout)")
		if _, texts, err := gate.Release(ctx, outbound.Request{Texts: []string{unnamed}, ToUser: true}); err == nil {
			message = texts[0].String()
		}
		return fmt.Sprintf("checkout %d: %s", numbers[problem.Root], message)
	})
}
