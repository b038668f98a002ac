// Package doctor reports what was found and what could not be read, in words that are safe to paste into a bug report.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"backstory/protocol"
	"backstory/sidecar/internal/catalog"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/index"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
	"backstory/sidecar/internal/outbound"
	"backstory/sidecar/internal/source"
)

// Examiner is safe for concurrent use.
type Examiner struct {
	Store         *index.Index
	Catalog       *catalog.Catalog
	Gate          *outbound.Gate
	Home          string
	Version       string
	ReaderVersion int
}

// Doctor reads everything, and reports on it.
func (e *Examiner) Doctor(ctx context.Context, _ protocol.None) (protocol.DoctorResult, error) {
	result := protocol.DoctorResult{Version: e.Version, System: runtime.GOOS + "/" + runtime.GOARCH, ReaderVersion: e.ReaderVersion}
	if err := e.Store.Verify(ctx); err != nil {
		return result, err
	}
	counts, err := e.Catalog.RereadAll(ctx)
	if err != nil {
		return result, err
	}
	reports, err := e.Store.StoreReports(ctx)
	if err != nil {
		return result, err
	}
	ids, err := e.Store.AllChats(ctx)
	if err != nil {
		return result, err
	}
	links, err := e.Store.Links.Report(ctx, ids)
	if err != nil {
		return result, err
	}
	result.Chats, result.Unreadable = counts.Chats, counts.Unreadable
	result.InRepository, result.OnBranch, result.Repositories = links.InRepo, links.OnBranch, links.Repos
	off, err := e.Store.AgentsOff(ctx)
	if err != nil {
		return result, err
	}
	result.AgentsOff = lists.Map(off, chat.Agent.ID)
	agents := e.Catalog.Readers.AgentsOfStores()
	result.Stores = lists.Map(e.Catalog.Ingester.Stores(), func(store source.Store) protocol.StoreReport {
		return e.storeReport(agents[store.ID()], store, cmp.Or(reports[store.ID()], &index.StoreReport{}))
	})
	result.Searched = e.searched()
	result.GitProblems = e.gitProblems(ctx, links.Problems)
	result.Text = text(result)
	return result, nil
}

func (e *Examiner) searched() []protocol.SearchedFolder {
	searched, folders := []protocol.SearchedFolder{}, e.Catalog.Readers.SearchedInVain()
	for _, agent := range chat.Agents {
		for _, folder := range folders[agent] {
			_, missing := os.Stat(folder)
			if below, inHome := location.Parse(e.Home).Rel(location.Parse(folder)); inHome {
				folder = path.Join("~", below)
			}
			searched = append(searched, protocol.SearchedFolder{Agent: agent.ID(), Folder: folder, Exists: !errors.Is(missing, fs.ErrNotExist)})
		}
	}
	return searched
}

func (e *Examiner) storeReport(agent chat.Agent, store source.Store, counts *index.StoreReport) protocol.StoreReport {
	report := protocol.StoreReport{
		Agent: agent.ID(), Kind: store.Kind().Name, Location: store.Description(), Chats: counts.Chats, Unreadable: counts.Unreadable,
		Unknown: append([]string{}, counts.Unknown...),
		Skipped: lists.Map(slices.Sorted(maps.Keys(counts.Skips)), func(reason string) protocol.SkippedRows {
			return protocol.SkippedRows{Reason: reason, Count: counts.Skips[reason]}
		}),
	}
	if failure := e.Catalog.Ingester.Failure(store.ID()); failure != nil {
		if ofFile, ok := errors.AsType[*fs.PathError](failure); ok {
			failure = ofFile.Err
		}
		cause := strings.TrimPrefix(failure.Error(), "cannot read "+store.ID()+": ")
		report.Failure = new(strings.ReplaceAll(cause, store.ID(), report.Location))
	}
	return report
}

// gitProblems numbers the checkouts in place of naming them. What git said may hold anything, so it is redacted.
func (e *Examiner) gitProblems(ctx context.Context, problems []linkdb.Problem) []string {
	gate := e.Gate.ForBatch(ctx)
	numbers := map[location.Location]int{}
	return lists.Map(problems, func(problem linkdb.Problem) string {
		numbers[problem.Root] = cmp.Or(numbers[problem.Root], len(numbers)+1)
		message := "(withheld, since it could not be redacted)"
		unnamed := strings.ReplaceAll(problem.Message, string(problem.Root), "(checkout)")
		if _, texts, err := gate.Release(ctx, outbound.Request{Texts: []string{unnamed}, Asked: outbound.Asked{ForUser: true}}); err == nil {
			message = texts[0].String()
		}
		return fmt.Sprintf("checkout %d: %s", numbers[problem.Root], message)
	})
}
