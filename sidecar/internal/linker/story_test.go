package linker_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"backstory/gitlink/gittest"
	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
)

// story is a developer who acts at random, and a record of what each act means for the links.
// Every edit goes to a file of its own, so that no merge or rebase meets a conflict.
type story struct {
	*world
	random   *rand.Rand
	main     *branch
	branches []*branch // those that exist
	trees    []*tree
	chats    []*storyChat
	serial   int
	diary    []string
}

type branch struct {
	name string
	// commits are all that it holds, and writers the chats whose lines were ever committed on it.
	commits []*commit
	writers []*storyChat
}

// commit keeps its identity through a rebase.
type commit struct {
	files   []string
	writers []*storyChat
}

type tree struct {
	*gittest.Repo
	on          *branch // nil for a detached HEAD
	files       []string
	uncommitted []*storyChat
}

func newStory(w *world, random *rand.Rand) *story {
	main := &branch{name: "main"}
	return &story{world: w, random: random, main: main, branches: []*branch{main}, trees: []*tree{{Repo: w.Repo, on: main}}}
}

func pick[T any](s *story, items []T) T { return items[s.random.IntN(len(items))] }

func (s *story) unique(prefix string) string {
	s.serial++
	return fmt.Sprint(prefix, s.serial)
}

func (s *story) git(t *tree, args ...string) {
	s.diary = append(s.diary, fmt.Sprintf("[%s] git %s", strings.TrimPrefix(t.Root, s.Git.Home), strings.Join(args, " ")))
	t.Git(args...)
}

func (s *story) step() {
	t := pick(s, s.trees)
	pick(s, []func(*tree){
		s.talk, s.talk, s.talk, s.talk, s.talk, s.talk, s.talk, s.talk, s.commit, s.commit, s.commit, s.branchOff, s.branchOff, s.branchOff,
		s.switchOver, s.switchOver, s.detach, s.discard, s.format, s.amend, s.rename, s.delete, s.rebase, s.merge, s.squash, s.cherryPick,
		s.addWorktree,
	})(t)
}

func (s *story) talk(t *tree) {
	here := slices.DeleteFunc(slices.Clone(s.chats), func(c *storyChat) bool { return c.tree != t })
	if len(here) == 0 || s.random.IntN(2) == 0 {
		title := s.unique("chat")
		here = []*storyChat{{Chat: s.Cursor.Chat(title, t.Root), title: title, tree: t}}
		s.chats = append(s.chats, here[0])
	}
	c, name := pick(s, here), s.unique("rule")
	lines := append(apptest.Code(name), "if err != nil {", "\treturn nil", "}")
	switch s.random.IntN(5) {
	case 0:
		c.Turn("Explain " + name)
	case 1:
		c.Turn("Try "+name, cursortest.Edit(t.Path(name+".go"), lines...).Rejected())
		t.Append(name+".go", lines...) // and typed by hand instead
		t.files = append(t.files, name+".go")
	default:
		c.Turn("Write "+name, apptest.Edit(t.Repo, name+".go", lines...))
		t.files, t.uncommitted = append(t.files, name+".go"), append(t.uncommitted, c)
	}
	c.ranOn = append(c.ranOn, t.on)
	if t.on != nil && s.random.IntN(5) == 0 {
		c.OnBranch(t.on.name)
	}
	s.diary = append(s.diary, fmt.Sprintf("%s: %s in %s", c.title, name, strings.TrimPrefix(t.Root, s.Git.Home)))
}

func (b *branch) made(c *commit) {
	b.commits, b.writers = append(slices.Clip(b.commits), c), append(b.writers, c.writers...)
}

// beyond returns the commits that b holds and other does not.
func (b *branch) beyond(other *branch) []*commit {
	return slices.DeleteFunc(slices.Clone(b.commits), func(c *commit) bool { return slices.Contains(other.commits, c) })
}

// lacks reports whether b has none of the files that the commits add.
func (b *branch) lacks(commits []*commit) bool {
	var files []string
	for _, c := range commits {
		files = append(files, c.files...)
	}
	return !slices.ContainsFunc(b.commits, func(c *commit) bool {
		return slices.ContainsFunc(c.files, func(file string) bool { return slices.Contains(files, file) })
	})
}

func (s *story) commit(t *tree) {
	if t.on == nil || len(t.files) == 0 {
		return
	}
	t.Git("add", "-A")
	s.git(t, "commit", "-qm", s.unique("Commit "))
	t.on.made(&commit{t.files, t.uncommitted})
	t.files, t.uncommitted = nil, nil
}

func (s *story) amend(t *tree) {
	if t.on == nil || len(t.on.beyond(s.main)) == 0 || len(t.files) == 0 {
		return
	}
	t.Git("add", "-A")
	s.git(t, "commit", "-q", "--amend", "--no-edit")
	last := t.on.commits[len(t.on.commits)-1]
	t.on.commits = t.on.commits[:len(t.on.commits)-1]
	t.on.made(&commit{slices.Concat(last.files, t.files), slices.Concat(last.writers, t.uncommitted)})
	t.files, t.uncommitted = nil, nil
}

func (s *story) format(t *tree) {
	for _, file := range t.files {
		t.Write(file, strings.NewReplacer("\t", "    ", ", ", ",").Replace(t.Read(file)))
	}
}

func (s *story) discard(t *tree) {
	s.git(t, "clean", "-qf")
	t.files, t.uncommitted = nil, nil
}

// settle leaves nothing uncommitted.
func (s *story) settle(t *tree) {
	if s.commit(t); len(t.files) > 0 {
		s.discard(t)
	}
}

// freeName draws from a few, so that names are used again.
func (s *story) freeName() string {
	name := pick(s, []string{"fix", "wip", "feat/tax", "feat/tips", "chore"})
	if slices.ContainsFunc(s.branches, func(b *branch) bool { return b.name == name }) {
		return s.unique("topic")
	}
	return name
}

func (s *story) newBranch(from *branch) *branch {
	b := &branch{name: s.freeName(), commits: slices.Clone(from.commits)}
	s.branches = append(s.branches, b)
	return b
}

// idle returns a branch that no tree has out, or nil.
func (s *story) idle() *branch {
	b := pick(s, s.branches)
	if slices.ContainsFunc(s.trees, func(t *tree) bool { return t.on == b }) {
		return nil
	}
	return b
}

// branchOff takes the uncommitted lines along.
func (s *story) branchOff(t *tree) {
	from := s.main
	if t.on != nil && s.random.IntN(2) == 0 {
		from = t.on
	}
	t.on = s.newBranch(from)
	s.git(t, "switch", "-q", "-c", t.on.name, from.name)
}

func (s *story) switchOver(t *tree) {
	if b := s.idle(); b != nil {
		s.git(t, "switch", "-q", b.name)
		t.on = b
	}
}

func (s *story) detach(t *tree) {
	s.git(t, "switch", "-q", "--detach")
	t.on = nil
}

func (s *story) addWorktree(t *tree) {
	if len(s.trees) < 3 {
		added := &tree{Repo: s.Git.At(s.unique("trees/t")), on: s.newBranch(s.main)}
		s.git(t, "worktree", "add", "-q", "-b", added.on.name, added.Root, "main")
		s.trees = append(s.trees, added)
	}
}

func (s *story) rename(t *tree) {
	if b, name := pick(s, s.branches), s.freeName(); b != s.main {
		s.git(t, "branch", "-m", b.name, name)
		b.name = name
	}
}

func (s *story) delete(t *tree) {
	if b := s.idle(); b != nil && b != s.main {
		s.git(t, "branch", "-qD", b.name)
		s.branches = slices.DeleteFunc(s.branches, func(other *branch) bool { return other == b })
	}
}

func (s *story) rebase(t *tree) {
	if s.settle(t); t.on == nil || t.on == s.main || !s.main.lacks(t.on.beyond(s.main)) {
		return
	}
	s.git(t, "rebase", "-q", "main")
	var copies []*commit
	for _, c := range t.on.beyond(s.main) {
		if len(s.main.beyond(t.on)) > 0 {
			c = &commit{c.files, c.writers}
		}
		copies = append(copies, c)
	}
	t.on.commits = slices.Concat(s.main.commits, copies)
}

// incoming picks a branch with commits that would apply cleanly in a tree, and returns those.
func (s *story) incoming(t *tree) (*branch, []*commit) {
	from := pick(s, s.branches)
	if s.settle(t); t.on == nil || from == s.main || !t.on.lacks(from.beyond(t.on)) {
		return nil, nil
	}
	return from, from.beyond(t.on)
}

func (s *story) merge(t *tree) {
	if from, commits := s.incoming(t); len(commits) > 0 && t.on == s.main {
		s.git(t, "merge", "-q", pick(s, []string{"--ff", "--no-ff"}), from.name)
		t.on.commits = slices.Concat(t.on.commits, commits)
	}
}

func (s *story) squash(t *tree) {
	if from, commits := s.incoming(t); len(commits) > 0 {
		s.git(t, "merge", "-q", "--squash", from.name)
		for _, c := range commits {
			t.files, t.uncommitted = append(t.files, c.files...), append(t.uncommitted, c.writers...)
		}
		s.commit(t)
	}
}

func (s *story) cherryPick(t *tree) {
	from, commits := s.incoming(t)
	if len(commits) > 0 && slices.Contains(from.beyond(s.main), commits[len(commits)-1]) {
		s.git(t, "cherry-pick", from.name)
		last := commits[len(commits)-1]
		t.on.made(&commit{last.files, last.writers})
	}
}
