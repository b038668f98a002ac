package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"backstory/protocol"
	"backstory/sidecar/internal/advice"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
)

// text is the report in words. The editor shows it too, so it is not the terminal's to lay out.
func text(report protocol.DoctorResult) string {
	lines := []string{fmt.Sprintf("Backstory %s on %s, reader %d", report.Version, report.System, report.ReaderVersion)}
	for _, agent := range chat.Agents {
		lines = append(append(lines, "", "Stores of "+agent.Name()), agentLines(agent, report)...)
		lines = append(lines, searchedLines(agent, report)...)
	}
	if len(report.Stores) == 0 && !slices.Contains(report.AgentsOff, chat.AgentCursor.ID()) {
		lines = append(lines, "", "Start a chat, or "+advice.NameCursorDir+".")
	}
	lines = append(lines, "", "Chats",
		fmt.Sprintf("  %d in the index, not counting subagents", report.Chats),
		fmt.Sprintf("  %d placed in %s, %d on a branch", report.InRepository, english.Plural(report.Repositories, "repository", ""), report.OnBranch),
		fmt.Sprintf("  %d unreadable", report.Unreadable))
	if len(report.GitProblems) > 0 {
		lines = append(lines, "", "Git", "  "+strings.Join(report.GitProblems, "\n  "))
	}
	return strings.Join(lines, "\n") + "\n"
}

func agentLines(agent chat.Agent, report protocol.DoctorResult) (lines []string) {
	stores := lists.Filter(report.Stores, func(store protocol.StoreReport) bool { return store.Agent == agent.ID() })
	switch {
	case slices.Contains(report.AgentsOff, agent.ID()):
		return []string{fmt.Sprintf("  Turned off; "+advice.TurnAgentOn+" reads them.", agent.ID())}
	case len(stores) == 0:
		return []string{"  None was found."}
	}
	// A machine has a store for each window and CLI chat, so those of one location are summed up.
	for len(stores) > 0 {
		alike := 1
		for alike < len(stores) && stores[alike].Location == stores[0].Location {
			alike++
		}
		lines, stores = append(lines, storeLines(stores[:alike])...), stores[alike:]
	}
	return lines
}

func searchedLines(agent chat.Agent, report protocol.DoctorResult) (lines []string) {
	for _, place := range report.Searched {
		if place.Agent == agent.ID() {
			line := "  Looked in " + place.Folder
			if !place.Exists {
				line += " (no such folder)"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func storeLines(stores []protocol.StoreReport) []string {
	var chats, unreadable int
	var unknown []string
	skipped, failures := map[string]int{}, map[string]int{}
	for _, store := range stores {
		chats, unreadable, unknown = chats+store.Chats, unreadable+store.Unreadable, append(unknown, store.Unknown...)
		for _, rows := range store.Skipped {
			skipped[rows.Reason] += rows.Count
		}
		if store.Failure != nil {
			failures[*store.Failure]++
		}
	}
	lines := []string{
		fmt.Sprintf("  %s: %s", stores[0].Kind, stores[0].Location),
		fmt.Sprintf("    %s, %s read, %d unreadable", english.Plural(len(stores), "store", ""), english.Plural(chats, "chat", ""), unreadable),
	}
	for _, cause := range slices.Sorted(maps.Keys(failures)) {
		lines = append(lines, fmt.Sprintf("    could not read %s: %s", english.Plural(failures[cause], "store", ""), cause))
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		lines = append(lines, fmt.Sprintf("    skipped %s: %s", english.Plural(skipped[reason], "row", ""), reason))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(unknown))) {
		lines = append(lines, "    unknown "+name)
	}
	return lines
}
