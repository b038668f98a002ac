package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

func newUsageCommand(t *terminal) *cobra.Command {
	var params protocol.UsageParams
	var all bool
	groupings := lists.Map(protocol.UsageGroupings(), func(by protocol.UsageGrouping) string { return string(by) })
	command := &cobra.Command{
		Use:   "usage",
		Short: "Total the tokens and cost that the agents recorded",
		Long: "Total the tokens and cost that the agents recorded for this repository's chats, or for all of them outside a checkout. " +
			"Recent versions of Cursor record little, so each total says how many turns it covers.",
		Example: `  backstory usage
  backstory usage --branch fix/tax --by chat
  backstory usage --by agent
  backstory usage --by landed --since 2026-12-01
  backstory usage --all --by day --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if !slices.Contains(groupings, string(params.By)) {
				return usageErrorf("--by is %q, and must be one of %s", params.By, strings.Join(groupings, ", "))
			}
			if _, err := protocol.ParseSince(params.Since, time.Local); err != nil && command.Flags().Changed("since") {
				return usageErrorf("--%v", err)
			}
			if !all {
				params.Folder = here
			}
			return answer(command.Context(), t, (*app.App).Usage, params, usageText)
		},
	}
	command.Flags().StringVar((*string)(&params.By), "by", groupings[0], "give a row to each `kind`: "+strings.Join(groupings, ", "))
	command.Flags().StringVarP(&params.Branch, "branch", "b", "", "count only the chats of this `branch`")
	command.Flags().StringVar(&params.Since, "since", "", "count only the turns from this `date` on: 2026-12-01 in local time, or an RFC 3339 time")
	command.Flags().BoolVarP(&all, "all", "a", false, "count every chat on this machine")
	command.MarkFlagsMutuallyExclusive("branch", "all")
	_ = command.RegisterFlagCompletionFunc("by", cobra.FixedCompletions(groupings, cobra.ShellCompDirectiveNoFileComp))
	return command
}

func usageText(result protocol.UsageResult) string {
	switch {
	case len(result.Rows) == 0 && result.Since == nil:
		return "No chats to count."
	case len(result.Rows) == 0:
		return "No turns to count since that date.\n" + usageNotes(result)
	}
	rows := [][]string{{strings.ToUpper(string(result.By)), "CHATS", "TURNS", "TOKENS", "COST"}}
	cellsOf := usageCells
	if cacheCell(result.Total.Tokens) != "-" {
		rows[0] = append(rows[0], "CACHED INPUT")
		cellsOf = func(name string, usage protocol.Usage) []string {
			return append(usageCells(name, usage), cacheCell(usage.Tokens))
		}
	}
	if result.By == protocol.ByChat {
		rows[0] = append(rows[0], "CONTEXT", "TITLE")
	}
	for _, row := range result.Rows {
		cells := cellsOf(usageName(result, row), row.Usage)
		if row.Title != nil {
			cells = append(cells, contextCell(row.Context), chat.Excerpt(*row.Title, titleWidth))
		}
		rows = append(rows, cells)
	}
	return table(append(rows, cellsOf("Total", result.Total))) + usageNotes(result)
}

// usageNotes says what the rows leave out.
func usageNotes(result protocol.UsageResult) (notes string) {
	if result.UnsplitCents != nil {
		kind := string(result.By)
		if result.By == protocol.ByLanded {
			kind = "row"
		}
		notes += fmt.Sprintf("%s of the total is in no row: Cursor prices a whole chat, and some span more than one %s.\n", dollars(*result.UnsplitCents), kind)
	}
	if result.StraddlingCents != nil {
		notes += fmt.Sprintf("Not counted: %s for chats that may span the date, since Cursor prices a whole chat.\n", dollars(*result.StraddlingCents))
	}
	if result.UndatedTurns > 0 {
		notes += fmt.Sprintf("Not counted: %s that may be from before the date.\n", english.Plural(result.UndatedTurns, "undated turn", ""))
	}
	if notes == "" {
		return ""
	}
	return "\n" + notes
}

var fateLabels = map[protocol.Fate]string{
	protocol.FateDefaultBranch: "default branch",
	protocol.FateOtherBranch:   "another branch",
	protocol.FateUncommitted:   "uncommitted",
	protocol.FateGone:          "gone",
	protocol.FateNoEdits:       "no edits",
}

func usageName(result protocol.UsageResult, row protocol.UsageRow) string {
	switch {
	case row.Name == nil:
		return "(unknown)"
	case result.By == protocol.ByLanded:
		return fateLabels[protocol.Fate(*row.Name)]
	case result.By == protocol.ByAgent:
		return chat.AgentName(*row.Name)
	case result.By == protocol.ByChat:
		return chat.ShortID(*row.Name)
	case row.Repo != nil && (result.Repo == nil || *row.Repo != *result.Repo):
		return location.Name(*row.Repo) + ":" + *row.Name
	default:
		return *row.Name
	}
}

func usageCells(name string, usage protocol.Usage) []string {
	const unknown = "not recorded"
	tokens, cost := unknown, unknown
	if usage.Tokens != nil {
		counts := humanize.Comma(int64(usage.Tokens.Input)) + " in, " + humanize.Comma(int64(usage.Tokens.Output)) + " out"
		tokens = covering(counts, usage.TurnsWithTokens, usage.Turns)
	}
	if usage.CostCents != nil {
		cost = covering(dollars(*usage.CostCents), usage.TurnsWithCost, usage.Turns)
	}
	return []string{name, strconv.Itoa(usage.Chats), strconv.Itoa(usage.Turns), tokens, cost}
}

func cacheCell(tokens *protocol.Tokens) string {
	var parts []string
	if tokens != nil && tokens.CacheRead != nil {
		parts = append(parts, humanize.Comma(int64(*tokens.CacheRead))+" read")
	}
	if tokens != nil && tokens.CacheWrite != nil {
		parts = append(parts, humanize.Comma(int64(*tokens.CacheWrite))+" written")
	}
	return cmp.Or(strings.Join(parts, ", "), "-")
}

func covering(total string, covered, turns int) string {
	if covered < turns {
		total = "at least " + total
	}
	return fmt.Sprintf("%s (%d of %s)", total, covered, english.Plural(turns, "turn", ""))
}

func dollars(cents float64) string { return fmt.Sprintf("$%.2f", cents/100) }

func contextCell(usage *protocol.ContextUsage) string {
	if usage == nil {
		return "-"
	}
	return fmt.Sprintf("%d%% of %s", usage.Percent, humanize.Comma(int64(usage.Window)))
}
