package blame

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/lists"
)

// Removal is code that stood in a file before a change, and that an edit took out or switched off.
type Removal struct {
	Edit int64
	Kind RemovalKind
	// Line is its most telling one before the change, from 0. Code counts its lines, less comments and imports.
	Line, Code int
	// Guards means that the line reads like a check of who may do what, or of input.
	Guards bool
	// Text is set for Deleted code, and starts at Line.
	Text string
}

// RemovalKind says what became of the code, the gravest last.
type RemovalKind int

const (
	// Replaced code has other code in its place.
	Replaced RemovalKind = iota + 1
	// Skipped is a test that is no longer run.
	Skipped
	// Deleted code has next to nothing in its place.
	Deleted
	// FileDeleted is a whole file.
	FileDeleted
)

// Landed is an edit, and the part of it that one commit holds.
type Landed struct {
	Landing
	Patch *Patch
}

var (
	notCode  = regexp.MustCompile(`^\s*(//|#[^\[]|#$|/\*|\*\s|--\s|<!--|(import|from|using|use|package)\s|("[^" ]*"|\S+ "[^" ]*\w/[^" ]*")\s*$)`)
	tells    = regexp.MustCompile(`^\s*(@|((export|pub|public|private|protected|static|async) )*(func|function|def|fn|class|type|if|unless|guard|assert|raise|throw)\b)`)
	guards   = regexp.MustCompile(`(?i)auth(?:[ezn_(]|ori|\b)|permission|forbid|verif|validat|csrf|signature|saniti[sz]|(?:^|[^a-z])(?:is|has|require|ensure|check)_?(?:admin|owner|role|access)|login_?required|rate_?limit`)
	skipsRun = regexp.MustCompile(`\b(t|b|self|pytest|it|test|describe)\.(Skip|Skipf|SkipNow|skip|skipTest|only)\(|` +
		`@(pytest\.mark\.(skip|xfail)|unittest\.skip|Disabled|Ignore)|#\[ignore|^\s*x(it|describe|test)\b`)
)

// codeWeight is 0 for a comment, an import or a brace.
func (l *line) codeWeight() int {
	if w := l.wording(); w.hasWords() && !notCode.MatchString(l.text) {
		return w.weight
	}
	return 0
}

// Gains are the lines that some changes added, each with the edits that added it, or 0 for none.
type Gains map[uint64][]int64

// Add takes in a change, and the credits of the file after it.
func (g Gains) Add(c *Change, credits []Credit) {
	for at, l := range c.after.lines {
		if c.after.changed[at] {
			g[l.key] = append(g[l.key], creditAt(credits, at, false).Edit)
		}
	}
}

// Work is what the removals of one file are judged by.
type Work struct {
	// Edits landed in it, the oldest first. Credits are those of the file after them.
	Edits   []Landed
	Credits []Credit
	Gains   Gains
	// Together reports whether two edits are of one turn.
	Together func(a, b int64) bool
}

// Removals finds what some edits took out in a change of several commits.
func (c *Change) Removals(work Work) (removals []Removal) {
	removers := removersOf(work.Edits, c.deleted)
	for _, g := range c.gaps() {
		gained, stillGuarded := 0, false
		for at := g.after.start; at < g.after.end; at++ {
			if l := &c.after.lines[at]; c.after.changed[at] && l.codeWeight() > 0 {
				gained, stillGuarded = gained+l.codeWeight(), stillGuarded || guards.MatchString(l.text)
				// In a long addition it is a new test's own.
				if edit := creditAt(work.Credits, at, false).Edit; edit != 0 && g.after.size() <= skipLines && skipsRun.MatchString(l.text) {
					removals = append(removals, Removal{Edit: edit, Kind: Skipped, Line: g.before.start, Code: 1})
				}
			}
		}
		own, lost := c.removedIn(g.before, removers, work)
		for _, removal := range own {
			switch removal.Guards = removal.Guards && !stillGuarded; {
			case removers.deleter != 0:
				removal.Kind = FileDeleted
			case 2*gained < lost || removal.Guards:
				removal.Kind, removal.Text = Deleted, c.before.lines[removal.Line:g.before.end].String()
			}
			removals = append(removals, removal)
		}
	}
	return removals
}

// removedIn has a removal for each edit that took code out of some lines, and the weight of all that code.
func (c *Change) removedIn(lines span, removers removers, work Work) (removals []Removal, lost int) {
	var code []int
	for at := lines.start; at < lines.end; at++ {
		if c.before.changed[at] && c.before.lines[at].codeWeight() > 0 {
			code = append(code, at)
		}
	}
	// Code repeats itself, so one equal line elsewhere shows no move, unless the same turn put it there.
	blockMoved := len(lists.Filter(code, func(at int) bool { return work.Gains[c.before.lines[at].key] != nil })) > 1
	for _, at := range code {
		l, edit := &c.before.lines[at], removers.of(c.before.lines, at)
		if edit == 0 || slices.ContainsFunc(work.Gains[l.key], func(adder int64) bool { return blockMoved || work.Together(adder, edit) }) {
			continue
		}
		own := slices.IndexFunc(removals, func(r Removal) bool { return work.Together(r.Edit, edit) })
		if own < 0 {
			own, removals = len(removals), append(removals, Removal{Edit: edit, Kind: Replaced, Line: at})
		}
		removal := &removals[own]
		if c.before.lines.telling(at) > c.before.lines.telling(removal.Line) {
			removal.Line = at
		}
		removal.Code, removal.Guards, lost = removal.Code+1, removal.Guards || guards.MatchString(l.text), lost+l.codeWeight()
	}
	return removals, lost
}

// telling ranks a line by how much it says of the code around it. A guard's condition says more than its refusal.
func (t Text) telling(at int) int {
	switch opens := tells.MatchString(t[at].text); {
	case guards.MatchString(t[at].text), opens && at+1 < len(t) && guards.MatchString(t[at+1].text):
		return 2
	case opens:
		return 1
	default:
		return 0
	}
}

// skipLines is enough for a skip with its condition.
const skipLines = 4

// removers knows which edit took a line out of a file.
type removers struct {
	// byLine has the first that removed it: after a certain line, which tells twins apart, and after any (0).
	byLine map[[2]uint64]int64
	// deleter took the whole file. rewriter wrote it anew, and so does not say what it left out.
	deleter, rewriter int64
	rewritten         map[uint64]bool
}

func removersOf(edits []Landed, deleted bool) removers {
	r := removers{byLine: map[[2]uint64]int64{}}
	for _, edit := range edits {
		if edit.Patch.deletesFile && deleted {
			r.deleter = edit.Edit
		}
		if onlyAppends := len(edit.Stood) == 0 && len(edit.Lines) > 0; edit.Patch.whole && !onlyAppends {
			r.rewriter, r.rewritten = edit.Edit, lists.Set(lists.Map(edit.Patch.hunks[0].new.lines, func(l line) uint64 { return l.key }))
		}
		landed := new(big.Int).SetBytes(edit.Lines)
		for _, h := range edit.Patch.hunks {
			for own, number := range h.old.numbers {
				for _, key := range keysOf(h.old.lines, own) {
					if number != none && landed.Bit(number) == 1 && r.byLine[key] == 0 {
						r.byLine[key] = edit.Edit
					}
				}
			}
		}
	}
	return r
}

func keysOf(text Text, at int) [2][2]uint64 {
	keys := [2][2]uint64{{0, text[at].key}, {0, text[at].key}}
	if at > 0 {
		keys[0][0] = text[at-1].key
	}
	return keys
}

// of is 0 for a line that no edit removed.
func (r removers) of(text Text, at int) int64 {
	keys := keysOf(text, at)
	edit := cmp.Or(r.deleter, r.byLine[keys[0]], r.byLine[keys[1]])
	if r.rewritten[text[at].key] {
		return edit
	}
	return cmp.Or(edit, r.rewriter)
}

// gap is a place where lines were removed or added, before and after the change.
type gap struct{ before, after span }

// gaps lie between the lines that were kept. A brace or a blank line does not part two.
func (c *Change) gaps() (gaps []gap) {
	var open gap
	closeAt := func(was, now int) {
		if open.before.end, open.after.end = was, now; c.before.changesIn(open.before) || c.after.changesIn(open.after) {
			gaps = append(gaps, open)
		}
		open = gap{span{start: was + 1}, span{start: now + 1}}
	}
	for at, origin := range c.Origins {
		if !c.after.changed[at] && c.after.lines[at].wording().hasWords() {
			closeAt(origin.Line, at)
		}
	}
	closeAt(len(c.before.lines), len(c.Origins))
	return gaps
}

func (t *target) changesIn(lines span) bool {
	return slices.Contains(t.changed[lines.start:lines.end], true)
}

func (t Text) String() string {
	var text strings.Builder
	for _, l := range t {
		text.WriteString(l.text)
	}
	return text.String()
}
