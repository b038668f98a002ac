package cli

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"backstory/protocol"
	"backstory/sidecar/internal/app"
	"backstory/sidecar/internal/chat"
)

// filePosition also takes the column that compilers and grep put after the line.
var filePosition = regexp.MustCompile(`^(.+?):([1-9]\d{0,8})(?:-([1-9]\d{0,8})|:\d+)?:?$`)

func newWhyCommand(t *terminal) *cobra.Command {
	var fetch bool
	command := &cobra.Command{
		Use:   "why FILE:LINE[-LINE]",
		Short: "Say which requests led to some lines, the latest first",
		Example: `  backstory why src/tax.go:42
  backstory why src/tax.go:42-60
  backstory why src/tax.go:42 --fetch`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeFiles,
		RunE: func(command *cobra.Command, args []string) error {
			params, err := parsePosition(args[0])
			if err != nil {
				return err
			}
			params.Fetch = fetch
			result, err := call(command.Context(), t, (*app.App).Why, params)
			if err != nil {
				return err
			}
			defer t.warn(result.Warnings)
			if len(result.Writers) == 0 && !fetch {
				defer t.sayf("If a teammate's agent wrote it, --fetch looks in the pull request that brought it.")
			}
			return t.report(result.Writers, whyText(result.Writers, params.EndLine > params.Line, t.noMatch()))
		},
	}
	command.Flags().BoolVar(&fetch, "fetch", false, "first load the chats that are attached to the pull request which brought the lines")
	return command
}

func parsePosition(argument string) (params protocol.WhyParams, err error) {
	position := filePosition.FindStringSubmatch(argument)
	if position == nil {
		return params, usageErrorf("%q is not a file and a line, as in src/tax.go:42 or src/tax.go:42-60; lines count from 1", argument)
	}
	params.Line, _ = strconv.Atoi(position[2])
	params.EndLine, _ = strconv.Atoi(position[3])
	if params.EndLine != 0 && params.EndLine < params.Line {
		return params, usageErrorf("the range %d-%d ends before it begins; name the first line first", params.Line, params.EndLine)
	}
	params.File, err = filepath.Abs(position[1])
	return params, err
}

func whyText(writers []protocol.Writer, several bool, noMatch string) string {
	asked, changed := "this line", "changed a little"
	if several {
		asked, changed = "these lines", "some of its lines were changed a little"
	}
	if len(writers) == 0 {
		return noMatch + " " + asked + "."
	}
	var blocks []string
	for _, writer := range writers {
		since := "unchanged, but for any spacing, quotes, commas or round brackets"
		if writer.Match == protocol.MatchChanged {
			since = changed
		}
		rows := append(writerFacts(writer),
			[]string{"  Since", since},
			[]string{"  More", fmt.Sprintf("backstory show %s --turn %d", chat.ShortID(writer.ChatID), writer.Turn+1)})
		blocks = append(blocks, fmt.Sprintf("%s, turn %d\n%s", chat.Excerpt(writer.Title, titleWidth), writer.Turn+1, table(rows)))
	}
	return strings.Join(blocks, "\n")
}

// requestLength leaves room for a whole proposal, whose question comes last.
const requestLength = 700

// writerFacts leaves out what is unknown.
func writerFacts(writer protocol.Writer) (rows [][]string) {
	add := func(name string, text *string) {
		if text != nil && *text != "" {
			rows = append(rows, []string{"  " + name, chat.Excerpt(*text, requestLength)})
		}
	}
	add("Request", new(chat.PromptExcerpt(writer.Request, requestLength)))
	add("Proposal", writer.Proposal)
	if writer.Prompt != writer.Request {
		add("Answer", new(chat.Excerpt(writer.Prompt, titleWidth)))
	}
	add("Author", writer.Author)
	add("Agent", new(chat.AgentName(writer.Agent)))
	add("Model", writer.Model)
	if at := writer.StartedAt; at != nil {
		add("When", new(at.Local().Format("2006-01-02 15:04 MST")+", "+age(at)))
	}
	add("Branch", writer.Branch)
	add("Commit", new(landing(writer)))
	return rows
}

// landing says how a writer's lines came into the history.
func landing(writer protocol.Writer) string {
	const shown = 10
	if writer.Commit == nil {
		return "uncommitted"
	}
	if writer.PullRequest == nil {
		return fmt.Sprintf("%.*s", shown, *writer.Commit)
	}
	return fmt.Sprintf("%.*s in pull request #%d", shown, *writer.Commit, *writer.PullRequest)
}
