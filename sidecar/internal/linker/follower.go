package linker

import (
	"context"
	"maps"
	"slices"
	"time"

	"backstory/sidecar/internal/clock"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/lists"
)

// Follower keeps the timelines and links of every known repository up to date, at a cost that does not grow with their
// number while nothing changes. It is not safe for concurrent use.
type Follower struct {
	linker *Linker
	// known are the checkouts by repository, at indexVersion.
	known        map[int64]linkdb.Checkouts
	indexVersion string
	// linked holds the version of each repository that its links were last worked out from.
	linked map[int64]string
	// busy are the repositories that changed last, and waiting those whose turn to be looked at is still to come.
	busy, waiting  []int64
	polls, lookups clock.Pacer
}

const (
	// Each poll looks at the busy repositories, and at the next few of the others.
	busyRepos, reposInTurn    = 3, 5
	shortestPoll, longestPoll = 2 * time.Second, 4 * time.Second
	// These pace the search for a checkout that has come to a folder of old chats.
	shortestLookupRest, longestLookupRest = time.Minute, time.Hour
)

// NewFollower has yet to look at anything.
func (l *Linker) NewFollower() *Follower { return &Follower{linker: l, linked: map[int64]string{}} }

// Update places new chats, and links the repositories whose chats or git have changed. It may be called at any rate.
func (f *Follower) Update(ctx context.Context) error {
	if start := time.Now(); f.lookups.Due() {
		if err := f.linker.repeatLookups(ctx, ""); err != nil {
			return err
		}
		f.lookups.Ran(start, shortestLookupRest, longestLookupRest)
	}
	indexVersion, err := f.linker.index.Version(ctx)
	if err != nil {
		return err
	}
	var changed, unseen []int64
	if indexVersion != f.indexVersion {
		if changed, err = f.placeChats(ctx); err != nil {
			return err
		}
		unseen = lists.Without(slices.Collect(maps.Keys(f.known)), slices.Collect(maps.Keys(f.linked)))
	}
	changed = lists.Union(changed, f.poll(ctx))
	if err := f.link(ctx, lists.Union(changed, unseen)); err != nil {
		return err
	}
	f.busy = lists.Union(changed, f.busy)
	f.busy, f.indexVersion = f.busy[:min(len(f.busy), busyRepos)], indexVersion
	return nil
}

// placeChats returns the repositories in which a chat waits to be linked.
func (f *Follower) placeChats(ctx context.Context) ([]int64, error) {
	if err := f.linker.placeChats(ctx); err != nil {
		return nil, err
	}
	all, err := f.linker.links.Checkouts(ctx)
	if err != nil {
		return nil, err
	}
	f.known = map[int64]linkdb.Checkouts{}
	for _, c := range all {
		f.known[c.Repo] = append(f.known[c.Repo], c)
	}
	return f.linker.links.StaleRepos(ctx)
}

// poll returns those of a few repositories that have changed since they were linked.
func (f *Follower) poll(ctx context.Context) []int64 {
	if !f.polls.Due() {
		return nil
	}
	defer f.polls.Ran(time.Now(), shortestPoll, longestPoll)
	if len(f.waiting) == 0 {
		f.waiting = slices.Sorted(maps.Keys(f.known))
	}
	next := f.waiting[:min(len(f.waiting), reposInTurn)]
	f.waiting = f.waiting[len(next):]
	return lists.Filter(lists.Union(f.busy, next), func(repo int64) bool { return f.version(ctx, repo) != f.linked[repo] })
}

func (f *Follower) link(ctx context.Context, repos []int64) error {
	// Taken first, so that a change during the work is still a change after it.
	versions := map[int64]string{}
	for _, repo := range repos {
		versions[repo] = f.version(ctx, repo)
	}
	err := f.linker.updateRepos(ctx, repos)
	if err == nil {
		maps.Copy(f.linked, versions)
	}
	return err
}

// version is Linker.Version for all of a repository's checkouts on this machine.
func (f *Follower) version(ctx context.Context, repo int64) string {
	paths, _ := f.linker.links.WatchedPaths(ctx, repo, polledChats)
	var stamps []string
	stamped := map[string]bool{}
	for _, c := range worthSeeking(f.known[repo]) {
		if c.Root.IsRemote() {
			continue
		}
		place, _ := findLocal(c.Root)
		if rootOf(place) != c.Root {
			continue
		}
		if !stamped[place.CommonDir] {
			stamped[place.CommonDir] = true
			stamps = append(stamps, place.Version())
		}
		stamps = append(stamps, workStamps(place, paths)...)
	}
	return digest(stamps)
}
