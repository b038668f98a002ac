package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
)

func newSearchCommand(t *terminal) *cobra.Command {
	var params protocol.SearchParams
	var all bool
	command := &cobra.Command{
		Use:   "search WORDS...",
		Short: "Find the chats of this repository that hold all the words",
		Long: "Find the chats whose title, prompts, replies, commands or paths, or those of a subagent, hold all the words, best match first. " +
			"A word also finds the start of a longer one, and a part of a name such as invoiceTotal. " +
			"Case, accents and quotation marks around words do not matter, and other punctuation is text.",
		Example: `  backstory search rounding tax
  backstory search 'order.Total()' --all
  backstory search --deep ECONNREFUSED
  backstory search -- --force`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, words []string) error {
			if params.Query = strings.Join(words, " "); strings.TrimSpace(params.Query) == "" {
				return usageErrorf("give at least one word to search for")
			}
			if !all {
				params.Folder = here
			}
			result, err := call(command.Context(), t, (*app.App).SearchChats, params)
			if err != nil {
				return err
			}
			if len(result.Hits) == 0 && !t.json {
				t.sayf("%s", missAdvice(params))
			}
			return t.report(result.Hits, hitList(result.Hits))
		},
	}
	command.Flags().BoolVarP(&all, "all", "a", false, "search every chat on this machine")
	command.Flags().BoolVar(&params.Deep, "deep", false, "also read thinking, tool output and diffs, which is slower")
	command.Flags().IntVarP(&params.Limit, "limit", "n", 0, "print at most this `number` of chats")
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w; to search for a word that looks like a flag, put -- before it", err)
	})
	return command
}

func missAdvice(params protocol.SearchParams) string {
	advice := "No chat holds all of those words."
	if !params.Deep {
		advice += " --deep also searches thinking, tool output and diffs."
	}
	if params.Folder != "" {
		advice += " --all searches every chat on this machine."
	}
	return advice
}

var flagShape = regexp.MustCompile(`^(--|--?[a-zA-Z][a-zA-Z0-9-]*(=.*)?)$`)

// shieldSearchWords puts a space before words such as "->", which start with a dash but cannot be a flag.
func shieldSearchWords(args []string) []string {
	if len(args) == 0 || args[0] != "search" {
		return args
	}
	args = slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "-") && !flagShape.MatchString(arg) {
			args[i] = " " + arg
		}
	}
	return args
}

func hitList(hits []protocol.SearchHit) string {
	var text strings.Builder
	for _, hit := range hits {
		fmt.Fprintf(&text, "%s  %s  [%s, %s, %s]\n", chat.ShortID(hit.ID), titleWithState(hit.Summary), whereabouts(hit.Summary), age(hit.UpdatedAt), chat.AgentName(hit.Agent))
		if hit.SubagentID != "" && hit.Snippet != "" {
			fmt.Fprintf(&text, "          In a subagent: %s\n", hit.Snippet)
		} else if hit.Snippet != "" {
			fmt.Fprintf(&text, "          %s\n", hit.Snippet)
		}
	}
	return text.String()
}
