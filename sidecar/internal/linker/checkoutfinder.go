package linker

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"backstory/gitlink"
	"backstory/sidecar/internal/index/linkdb"
	"backstory/sidecar/internal/link"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// checkoutFinder finds locations among the checkouts for one batch of work, and registers those that it comes across.
type checkoutFinder struct {
	ctx    context.Context
	linker *Linker
	finder gitlink.Finder
	known  linkdb.Checkouts
	// byRoot lists, by root, the checkouts that are or were there, earliest first.
	byRoot   map[location.Location][]rootUse
	clones   map[int64][]int64
	surveyed map[location.Location]bool
	// versions are by the git folder that worktrees share, and keys by root.
	versions map[string]string
	keys     map[location.Location][]string
	// byKey lists the roots that have a lossy name. It is nil until it is needed.
	byKey      map[string][]location.Location
	containers map[int64]*gitlink.Repo // nil for a checkout that is no container
	// err is the first failure of the index, after which no answer can be trusted.
	err error
}

type rootUse struct {
	*linkdb.Checkout
	until link.Moment
}

const stillThere = link.Moment(math.MaxInt64)

func (l *Linker) newCheckoutFinder(ctx context.Context) *checkoutFinder {
	f := &checkoutFinder{
		ctx: ctx, linker: l, surveyed: map[location.Location]bool{}, containers: map[int64]*gitlink.Repo{},
		versions: map[string]string{}, keys: map[location.Location][]string{},
	}
	f.learn(l.links.Checkouts(ctx))
	return f
}

func (f *checkoutFinder) learn(known linkdb.Checkouts, err error) {
	if err != nil {
		f.err = cmp.Or(f.err, err)
		return
	}
	f.known, f.byKey, f.byRoot, f.clones = known, nil, map[location.Location][]rootUse{}, map[int64][]int64{}
	for _, c := range known {
		for _, former := range c.Former {
			f.byRoot[former.Root] = append(f.byRoot[former.Root], rootUse{c, former.Until})
		}
		if !c.Gone {
			f.byRoot[c.Root] = append(f.byRoot[c.Root], rootUse{c, stillThere})
		}
	}
	for _, uses := range f.byRoot {
		slices.SortStableFunc(uses, func(a, b rootUse) int { return cmp.Compare(a.until, b.until) })
	}
}

func (f *checkoutFinder) close() {
	for _, repo := range f.containers {
		if repo != nil {
			_ = repo.Close()
		}
	}
}

// roots returns a location with its symbolic links resolved, and the known roots that hold it, deepest first.
// They end with that of the checkout which holds it now.
func (f *checkoutFinder) roots(at location.Location) (resolved location.Location, roots []location.Location) {
	resolved = withoutSymlinks(&f.finder, at)
	present, _ := findWith(&f.finder, resolved)
	if root := rootOf(present); root != "" && !f.surveyed[root] {
		f.surveyed[root] = true
		f.survey(present)
	}
	for dir := range resolved.Upward() {
		if len(f.byRoot[dir]) > 0 {
			roots = append(roots, dir)
		}
		if dir == rootOf(present) {
			break
		}
	}
	return resolved, roots
}

func (f *checkoutFinder) survey(place gitlink.Checkout) {
	if f.versions[place.CommonDir] == "" {
		f.versions[place.CommonDir] = place.Version()
	}
	if version := f.versions[place.CommonDir]; !isSurveyed(f.known, place, version) {
		f.learn(f.linker.register(f.ctx, place, version))
	}
}

// isLoose reports whether a file lies untracked in a container, or in a home folder that is under git.
func (f *checkoutFinder) isLoose(c *linkdb.Checkout, file string) bool {
	repo, checked := f.containers[c.ID]
	if !checked && !c.Gone && !c.Root.IsRemote() && (placeOf(c).IsContainer() || f.isHome(c.Root)) {
		repo, _ = f.linker.open(f.ctx, placeOf(c))
	}
	if f.containers[c.ID] = repo; repo == nil {
		return false
	}
	tracked, _ := repo.Tracks(f.ctx, file)
	return !tracked
}

func (f *checkoutFinder) isHome(root location.Location) bool {
	home, err := os.UserHomeDir()
	return err == nil && f.finder.Canonical(home) == string(root)
}

// foldersWithKey returns the known roots that an agent's lossy name may mean.
func (f *checkoutFinder) foldersWithKey(key string) []location.Location {
	if f.byKey == nil {
		f.byKey = map[string][]location.Location{}
		for root := range f.byRoot {
			if f.keys[root] == nil && !root.IsRemote() {
				f.keys[root] = f.linker.options.Readers.FolderKeys(string(root))
			}
			for _, key := range f.keys[root] {
				f.byKey[key] = append(f.byKey[key], root)
			}
		}
	}
	return lists.Distinct(f.byKey[key])
}

func (f *checkoutFinder) clonesOf(repo int64) []int64 {
	if _, known := f.clones[repo]; !known {
		f.clones[repo] = f.known.Clones(repo)
	}
	return f.clones[repo]
}

// reposCalled returns those that have a folder of that name here, or a remote of it.
func (f *checkoutFinder) reposCalled(name string) (repos []int64) {
	for _, c := range f.known {
		if !c.Gone && (path.Base(location.Slashed(string(c.Root))) == name || path.Base(location.Project(c.Origin)) == strings.ToLower(name)) {
			repos = append(repos, c.Repo)
		}
	}
	return lists.Distinct(repos)
}

// These begin the lookups of a folder's lossy name, of a repository's name and of its clones. Any other is of a location.
const (
	keyQuestion    = "key "
	nameQuestion   = "name "
	clonesQuestion = "clones "
)

// answer sums up all that a lookup can depend on.
func (f *checkoutFinder) answer(question string) string {
	if key, ok := strings.CutPrefix(question, keyQuestion); ok {
		return digest(f.foldersWithKey(key))
	}
	if name, ok := strings.CutPrefix(question, nameQuestion); ok {
		return digest(f.reposCalled(name))
	}
	if id, ok := strings.CutPrefix(question, clonesQuestion); ok {
		repo, _ := strconv.ParseInt(id, 10, 64)
		return digest(f.clonesOf(repo))
	}
	_, roots := f.roots(location.Location(question))
	var parts []string
	for _, root := range roots {
		for _, use := range f.byRoot[root] {
			parts = append(parts, fmt.Sprint(root, use.ID, use.Displaced))
		}
	}
	return digest(parts)
}

// mostLookups bounds the stray folders for whose sake a chat is placed again.
const mostLookups = 16

// chatCheckouts is the link.Checkouts of one chat. A path that several checkouts have had means the one of the chat's time.
type chatCheckouts struct {
	*checkoutFinder
	began link.Moment
	// before is the checkout where the chat was placed last.
	before    int64
	questions map[string]bool
}

func (f *checkoutFinder) forChat(c *link.Chat, before int64) *chatCheckouts {
	began, _ := c.Span()
	return &chatCheckouts{checkoutFinder: f, began: began, before: before, questions: map[string]bool{}}
}

func (f *chatCheckouts) lookups() map[string]string {
	lookups := map[string]string{}
	for question := range f.questions {
		lookups[question] = f.answer(question)
	}
	return lookups
}

func (f *chatCheckouts) locate(at location.Location) (link.RepoPath, *linkdb.Checkout) {
	resolved, roots := f.roots(at)
	for _, root := range roots {
		uses := f.byRoot[root]
		i := slices.IndexFunc(uses, func(use rootUse) bool { return use.ID == f.before })
		if i < 0 {
			i = slices.IndexFunc(uses, func(use rootUse) bool { return use.until > f.began })
		}
		if i < 0 {
			continue
		}
		c, last := uses[i].Checkout, uses[len(uses)-1]
		found := link.RepoPath{Repo: c.Repo, Checkout: c.ID, Root: root}
		found.Path, _ = root.Rel(resolved)
		if c.Displaced && c.Origin != "" && c.Origin == last.Origin && c.Repo != last.Repo {
			found.NewClone = last.Repo
		}
		return found, c
	}
	return link.RepoPath{}, nil
}

func (f *chatCheckouts) Folder(at location.Location) (link.RepoPath, bool) {
	f.questions[string(at)] = true
	found, c := f.locate(at)
	if c == nil || found.Path == "" || c.Gone || at.IsRemote() || f.Exists(at) {
		return found, c != nil
	}
	// A folder that is gone may have been a checkout of its own, and then says nothing of the one around it.
	if worktreePath.MatchString(found.Path) || f.isLoose(c, found.Path) {
		return link.RepoPath{}, false
	}
	return found, true
}

// worktreePath matches the folders in which people and tools keep worktrees inside a checkout.
var worktreePath = regexp.MustCompile(`^(\.|(wt|trees)/)|worktree`)

func (f *chatCheckouts) File(at location.Location) (link.RepoPath, bool) {
	if at == "" {
		return link.RepoPath{}, false
	}
	found, c := f.locate(at)
	if c == nil {
		f.askAgain(at)
		return found, false
	}
	f.questions[string(found.Root)] = true
	return found, found.Path != ""
}

func (f *chatCheckouts) askAgain(file location.Location) {
	if len(f.questions) < mostLookups {
		f.questions[string(file.Parent())] = true
	}
}

func (f *chatCheckouts) Votes(file link.RepoPath) bool {
	loose := f.isLoose(lists.Find(f.known, func(c *linkdb.Checkout) bool { return c.ID == file.Checkout }), file.Path)
	if loose {
		f.askAgain(file.Root.Join(file.Path))
	}
	return !loose
}

func (f *chatCheckouts) Keyed(keys []string) (folders []location.Location) {
	for _, key := range keys {
		f.questions[keyQuestion+key] = true
		folders = append(folders, f.foldersWithKey(key)...)
	}
	return lists.Distinct(folders)
}

func (f *chatCheckouts) Clones(repo int64) []int64 {
	f.questions[clonesQuestion+strconv.FormatInt(repo, 10)] = true
	return f.clonesOf(repo)
}

func (f *chatCheckouts) Namesakes(folder location.Location) []int64 {
	name := path.Base(location.Slashed(string(folder)))
	f.questions[nameQuestion+name] = true
	return f.reposCalled(name)
}

func (*chatCheckouts) Exists(at location.Location) bool {
	if at.IsForeign() {
		return false
	}
	_, err := os.Stat(string(at))
	return err == nil
}
