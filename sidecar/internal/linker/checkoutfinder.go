package linker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// atlas finds locations among the checkouts for one batch of work, and registers those that it comes across.
type atlas struct {
	ctx    context.Context
	linker *Linker
	finder gitlink.Finder
	known  checkouts
	// tenants lists, by root, the checkouts that are or were there, earliest first.
	tenants    map[location.Location][]tenant
	surveyed   map[location.Location]bool
	containers map[int64]*gitlink.Repo // nil for a checkout that is no container
	// err is the first failure of the index, after which no answer can be trusted.
	err error
}

type tenant struct {
	*linkdb.Checkout
	until link.Moment
}

const stillThere = link.Moment(math.MaxInt64)

func (l *Linker) newAtlas(ctx context.Context) *atlas {
	a := &atlas{ctx: ctx, linker: l, surveyed: map[location.Location]bool{}, containers: map[int64]*gitlink.Repo{}}
	a.learn(l.loadCheckouts(ctx))
	return a
}

func (a *atlas) learn(known checkouts, err error) {
	if err != nil {
		a.err = cmp.Or(a.err, err)
		return
	}
	a.known, a.tenants = known, map[location.Location][]tenant{}
	for _, c := range known {
		for _, former := range c.Former {
			a.tenants[former.Root] = append(a.tenants[former.Root], tenant{c, former.Until})
		}
		if !c.Gone {
			a.tenants[c.Root] = append(a.tenants[c.Root], tenant{c, stillThere})
		}
	}
	for _, tenants := range a.tenants {
		slices.SortStableFunc(tenants, func(a, b tenant) int { return cmp.Compare(a.until, b.until) })
	}
}

func (a *atlas) close() {
	for _, repo := range a.containers {
		if repo != nil {
			_ = repo.Close()
		}
	}
}

// roots returns a location with its symbolic links resolved, and the known roots that hold it, deepest first.
// They end with that of the checkout which holds it now.
func (a *atlas) roots(at location.Location) (resolved location.Location, roots []location.Location) {
	var present gitlink.Checkout
	if resolved = withoutSymlinks(&a.finder, at); !at.IsRemote() {
		present, _ = a.finder.Find(string(resolved))
	}
	if root := rootOf(present); root != "" && !a.surveyed[root] {
		a.surveyed[root] = true
		a.learn(a.linker.survey(a.ctx, a.known, present))
	}
	for dir := range resolved.Upward() {
		if len(a.tenants[dir]) > 0 {
			roots = append(roots, dir)
		}
		if dir == rootOf(present) {
			break
		}
	}
	return resolved, roots
}

// isLoose reports whether a file lies untracked in a container, or in a home folder that is under git.
func (a *atlas) isLoose(c *linkdb.Checkout, path string) bool {
	repo, checked := a.containers[c.ID]
	if !checked && !c.Gone && !c.Root.IsRemote() && (placeOf(c).IsContainer() || a.isHome(c.Root)) {
		repo, _ = a.linker.open(a.ctx, placeOf(c))
	}
	if a.containers[c.ID] = repo; repo == nil {
		return false
	}
	tracked, _ := repo.Tracks(a.ctx, path)
	return !tracked
}

func (a *atlas) isHome(root location.Location) bool {
	home, err := os.UserHomeDir()
	return err == nil && a.finder.Canonical(home) == string(root)
}

// foldersWithKey returns the known roots that an agent's lossy name may mean.
func (a *atlas) foldersWithKey(key string) []location.Location {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.tenants)), func(root location.Location) bool {
		return root.IsRemote() || !slices.Contains(a.linker.options.Readers.FolderKeys(string(root)), key)
	})
}

// keyQuestion begins a lookup of a folder's lossy name. Any other lookup is of a location.
const keyQuestion = "key "

// answer sums up all that a lookup can depend on.
func (a *atlas) answer(question string) string {
	if key, ok := strings.CutPrefix(question, keyQuestion); ok {
		return digest(a.foldersWithKey(key))
	}
	_, roots := a.roots(location.Location(question))
	var parts []string
	for _, root := range roots {
		for _, t := range a.tenants[root] {
			parts = append(parts, fmt.Sprint(root, t.ID, t.Displaced))
		}
	}
	return digest(parts)
}

// mostLookups bounds the stray folders for whose sake a chat is placed again.
const mostLookups = 16

// chatAtlas is the link.Atlas of one chat. A path that several checkouts have had means the one of the chat's time.
type chatAtlas struct {
	*atlas
	began link.Moment
	// before is the checkout where the chat was placed last.
	before    int64
	questions map[string]bool
}

func (a *atlas) forChat(c *link.Chat, before int64) *chatAtlas {
	began, _ := c.Span()
	return &chatAtlas{atlas: a, began: began, before: before, questions: map[string]bool{}}
}

func (a *chatAtlas) lookups() map[string]string {
	lookups := map[string]string{}
	for question := range a.questions {
		lookups[question] = a.answer(question)
	}
	return lookups
}

func (a *chatAtlas) site(at location.Location) (link.Site, *linkdb.Checkout) {
	resolved, roots := a.roots(at)
	for _, root := range roots {
		tenants := a.tenants[root]
		i := slices.IndexFunc(tenants, func(t tenant) bool { return t.ID == a.before })
		if i < 0 {
			i = slices.IndexFunc(tenants, func(t tenant) bool { return t.until > a.began })
		}
		if i < 0 {
			continue
		}
		c, last := tenants[i].Checkout, tenants[len(tenants)-1]
		site := link.Site{Repo: c.Repo, Checkout: c.ID, Root: root}
		site.Path, _ = root.Rel(resolved)
		if c.Displaced && c.Origin != "" && c.Origin == last.Origin && c.Repo != last.Repo {
			site.Heir = last.Repo
		}
		return site, c
	}
	return link.Site{}, nil
}

func (a *chatAtlas) Folder(at location.Location) (link.Site, bool) {
	a.questions[string(at)] = true
	site, c := a.site(at)
	if c == nil || site.Path == "" || c.Gone || at.IsRemote() || a.Exists(at) {
		return site, c != nil
	}
	// A folder that is gone may have been a checkout of its own, and then says nothing of the one around it.
	if worktreePath.MatchString(site.Path) || a.isLoose(c, site.Path) {
		return link.Site{}, false
	}
	return site, true
}

// worktreePath matches the folders in which people and tools keep worktrees inside a checkout.
var worktreePath = regexp.MustCompile(`^(\.|(wt|trees)/)|worktree`)

func (a *chatAtlas) File(at location.Location) (link.Site, bool) {
	if at == "" {
		return link.Site{}, false
	}
	site, c := a.site(at)
	if c == nil {
		a.askAgain(at)
		return site, false
	}
	a.questions[string(site.Root)] = true
	return site, site.Path != ""
}

func (a *chatAtlas) askAgain(file location.Location) {
	if len(a.questions) < mostLookups {
		a.questions[string(file.Parent())] = true
	}
}

func (a *chatAtlas) Votes(file link.Site) bool {
	loose := a.isLoose(lists.Find(a.known, func(c *linkdb.Checkout) bool { return c.ID == file.Checkout }), file.Path)
	if loose {
		a.askAgain(file.Root.Join(file.Path))
	}
	return !loose
}

func (a *chatAtlas) Keyed(keys []string) (folders []location.Location) {
	for _, key := range keys {
		a.questions[keyQuestion+key] = true
		folders = append(folders, a.foldersWithKey(key)...)
	}
	return lists.Distinct(folders)
}

func (*chatAtlas) Exists(at location.Location) bool {
	if at.IsRemote() {
		return false
	}
	_, err := os.Stat(string(at))
	return err == nil
}
