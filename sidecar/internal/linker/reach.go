package linker

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"unicode"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// ReposReached returns every repository that a chat or one of its subagents ran in, had open, read, edited or named in a
// call of a tool. Placed is false if it may have run in any.
func (l *Linker) ReposReached(ctx context.Context, family chat.Family) (repos []int64, placed bool, err error) {
	reach, err := l.reach(ctx, family, func(tool *chat.Tool) []string {
		texts := []string{tool.Command, tool.Arguments}
		if tool.Kind == chat.ToolSearch {
			texts = append(texts, tool.Output)
		}
		return append(pathsIn(strings.Join(texts, " ")), tool.Path)
	})
	for _, c := range family {
		seats, failure := l.links.ReposOfChat(ctx, c.ID)
		reach.Repos, err = append(reach.Repos, seats...), cmp.Or(err, failure)
	}
	byHand := slices.ContainsFunc(family[0].Links.Branches, func(branch chat.BranchLink) bool {
		return slices.Contains(branch.Evidence, chat.EvidenceManual)
	})
	return lists.Distinct(reach.Repos), reach.Placed || byHand, err
}

// CheckoutsReached returns those whose files a family may show, with some others and with all their worktrees.
func (l *Linker) CheckoutsReached(ctx context.Context, family chat.Family, others []location.Location) ([]location.Location, error) {
	reach, err := l.reach(ctx, family, func(tool *chat.Tool) []string { return []string{tool.Path} })
	if err != nil {
		return nil, err
	}
	return l.links.WithWorktrees(ctx, lists.Distinct(slices.Concat(reach.Roots, others)))
}

func (l *Linker) reach(ctx context.Context, family chat.Family, namedBy func(*chat.Tool) []string) (all link.Reach, err error) {
	finder := l.newCheckoutFinder(ctx)
	defer finder.close()
	for i, c := range family {
		var named []string
		for _, turn := range c.Turns {
			named = append(named, lists.Map(turn.Attachments, func(attachment chat.Attachment) string { return attachment.Path })...)
			for _, step := range turn.Steps {
				if step.Tool != nil {
					named = append(named, namedBy(step.Tool)...)
				}
			}
		}
		root := location.Parse(cmp.Or(c.Links.Repo, family[0].Links.Repo))
		var before int64
		if checkout := finder.known.At(root); checkout != nil {
			before = checkout.ID
		}
		around := finder.forChat(&link.Chat{Created: link.MomentOf(c.CreatedAt), Updated: link.MomentOf(c.UpdatedAt)}, before)
		reach := link.ReachOf(c.Place.Under(family[0].Place), root, named, around)
		all.Repos, all.Roots = append(all.Repos, reach.Repos...), append(all.Roots, reach.Roots...)
		all.Placed = all.Placed || i == 0 && reach.Placed
	}
	return all, cmp.Or(finder.err, ctx.Err())
}

// pathsIn finds the words of a command, or of JSON, that can lead out of the chat's folder. One with a space in it is
// found if it is quoted.
func pathsIn(text string) (paths []string) {
	home, _ := os.UserHomeDir() // without one, ~ leads nowhere
	text = strings.NewReplacer(`\\`, `\`, `\"`, `"`, "~/", home+"/", "$HOME/", home+"/", "${HOME}/", home+"/").Replace(text)
	const quotes = "\"'`\n"
	for quoted := range strings.FieldsFuncSeq(text, func(char rune) bool { return strings.ContainsRune(quotes, char) }) {
		words := strings.FieldsFunc(quoted, func(char rune) bool { return unicode.IsSpace(char) || strings.ContainsRune("=;,&|<>()", char) })
		for _, word := range append(words, quoted) {
			if len(word) < longestPath && (location.IsRooted(word) || strings.HasPrefix(word, "..")) {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

const longestPath = 1024

// Within leaves out a home folder and those above it: a terminal starts there, and shows no repository by that.
func (f *chatCheckouts) Within(folder location.Location) (repos []int64) {
	folder = withoutSymlinks(&f.finder, folder)
	if home, err := os.UserHomeDir(); err == nil && folder.Contains(location.Parse(f.finder.Canonical(home))) {
		return nil
	}
	for root, uses := range f.byRoot {
		for _, use := range uses {
			if folder != root && folder.Contains(root) && use.until > f.began {
				repos = append(repos, use.Repo)
			}
		}
	}
	return repos
}
