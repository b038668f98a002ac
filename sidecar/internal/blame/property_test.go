package blame_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"backstory/sidecar/internal/lists"
)

var histories = flag.Int("histories", 300, "how many random histories to try")

// knownLine is a line whose writer is known, since the test made it.
type knownLine struct {
	text string
	// writer is an edit, or 0 for a person.
	writer int64
	// unique means that no other line says the same.
	unique bool
}

// developer works on one file of tests at random, by hand and through an agent. Most of the lines are in every test.
type developer struct {
	*history
	random    *rand.Rand
	chat      int
	functions [][]knownLine
	// byHand means that a person's work is not committed yet.
	byHand bool
}

var repeatedLines = []string{
	"\tconst database = openTestDatabase(defaultFixtures);", "\tconst shop = newTestShop(database, 'eur');",
	"\tawait shop.signIn(regularCustomer);", "\texpect(shop.errors()).toEqual([]);", "\tif (!shop) {", "\t\treturn;", "\t}",
}

func (d *developer) word() string {
	word := make([]byte, 7)
	for i := range word {
		word[i] = byte('a' + d.random.IntN(26))
	}
	return string(word)
}

func (d *developer) statement() knownLine {
	return knownLine{text: fmt.Sprintf("\tconst %s = %s(shop, '%s', %s);", d.word(), d.word(), d.word(), d.word()), unique: true}
}

func (d *developer) function() []knownLine {
	lines := []knownLine{{text: fmt.Sprintf("test('%s %s %s', async () => {", d.word(), d.word(), d.word()), unique: true}}
	repeat := func(texts ...string) {
		for _, text := range texts {
			lines = append(lines, knownLine{text: text})
		}
	}
	repeat(repeatedLines[:1+d.random.IntN(3)]...)
	for range 1 + d.random.IntN(3) {
		lines = append(lines, d.statement())
	}
	repeat(repeatedLines[3 : 4+3*d.random.IntN(2)]...)
	repeat("});", "")
	return lines
}

func texts(lines []knownLine) []string {
	return lists.Map(lines, func(l knownLine) string { return l.text })
}

func (d *developer) lines() []knownLine { return slices.Concat(d.functions...) }

func (d *developer) startOf(function int) int { return len(slices.Concat(d.functions[:function]...)) }

// byAgent records that some lines of the file are replaced, in any of the forms that agents use, and signs the new ones.
func (d *developer) byAgent(from, to int, added []knownLine) {
	file, form := texts(d.lines()), d.random.IntN(4)
	// Nothing tells uncommitted lines that a person typed from those of a file that is then written whole.
	if form == 3 && d.byHand {
		d.save()
	}
	if d.random.IntN(4) == 0 {
		d.chat++
	}
	diff := []string{
		hunkAt(file, from, to, texts(added), 3), hunkAt(file, from, to, texts(added), 0), quotedAt(file, from, to, texts(added), 2),
		wholeFile(slices.Concat(file[:from], texts(added), file[to:])),
	}[form]
	id := d.edit(diff)
	d.candidates[id-1].Chat, d.candidates[id-1].Turn = fmt.Sprint(d.chat), fmt.Sprint(id)
	for i := range added {
		added[i].writer = id
	}
}

func (d *developer) addFunction(agent bool) {
	at, function := d.random.IntN(len(d.functions)+1), d.function()
	if agent {
		d.byAgent(d.startOf(at), d.startOf(at), function)
	}
	d.functions = slices.Insert(d.functions, at, function)
}

// replace puts lines in the place of count lines, at a statement of some function.
func (d *developer) replace(agent bool, count int, added ...knownLine) {
	function := d.random.IntN(len(d.functions))
	at := slices.IndexFunc(d.functions[function], func(l knownLine) bool { return l.unique && strings.HasSuffix(l.text, ");") })
	if at < 0 || !strings.Contains(d.functions[function][at].text, "const") {
		return
	}
	if agent {
		d.byAgent(d.startOf(function)+at, d.startOf(function)+at+count, added)
	}
	d.functions[function] = slices.Replace(d.functions[function], at, at+count, added...)
}

func (d *developer) discard() {
	at := d.startOf(d.random.IntN(len(d.functions) + 1))
	d.byAgent(at, at, d.function())
}

func (d *developer) move() {
	d.byHand = true
	from := d.random.IntN(len(d.functions))
	function := d.functions[from]
	d.functions = slices.Delete(d.functions, from, from+1)
	d.functions = slices.Insert(d.functions, d.random.IntN(len(d.functions)+1), function)
}

// format changes indents and quotes, and wraps the statements' arguments.
func (d *developer) format() {
	for i, function := range d.functions {
		d.functions[i] = nil
		for _, l := range function {
			l.text = strings.NewReplacer("\t", "  ", "'", `"`).Replace(l.text)
			if l.unique && strings.Contains(l.text, "const") && strings.HasSuffix(l.text, ");") && d.random.IntN(2) == 0 {
				l.text = strings.NewReplacer("(", "(\n    ", ", ", ",\n    ", ");", ",\n  );").Replace(l.text)
			}
			for part, text := range strings.Split(l.text, "\n") {
				d.functions[i] = append(d.functions[i], knownLine{text, l.writer, l.unique && part == 0})
			}
		}
	}
}

func (d *developer) save() {
	d.byHand = false
	d.commit(joined(texts(d.lines())))
}

func (d *developer) step() {
	agent := d.random.IntN(3) > 0
	d.byHand = d.byHand || !agent
	switch act := d.random.IntN(16); {
	case act < 4:
		d.addFunction(agent)
	case act < 6:
		d.replace(agent, 1, d.statement())
	case act == 6:
		d.replace(agent, 0, d.statement(), d.statement())
	case act == 7:
		d.replace(agent, 0, knownLine{text: repeatedLines[3]})
	case act == 8:
		d.replace(agent, 1)
	case act == 9:
		d.discard()
	case act == 10:
		d.move()
	case act == 11:
		d.format()
	default:
		d.save()
	}
}

type tally struct{ right, all int }

func (t *tally) add(right bool) {
	if t.all++; right {
		t.right++
	}
}

func (t tally) share() float64 { return float64(t.right) / float64(t.all) }

// Which of two equal lines is whose cannot always be known, so the rules are held to shares, and not to every line.
func TestRandomHistories(t *testing.T) {
	tallies := map[string]*tally{}
	count := func(name string, right bool) {
		if tallies[name] == nil {
			tallies[name] = &tally{}
		}
		tallies[name].add(right)
	}
	for seed := range uint64(*histories) {
		d := &developer{random: rand.New(rand.NewPCG(seed, 0))}
		d.functions = [][]knownLine{d.function(), d.function()}
		d.history = newHistory(joined(texts(d.lines())))
		for range 24 {
			d.step()
		}
		d.save()
		lines := d.lines()
		for at, credit := range d.writers() {
			l, kind := lines[at], "repeated"
			if l.unique {
				kind = "unique"
			}
			if strings.TrimSpace(l.text) == "" {
				continue
			}
			if credit.Edit != l.writer && testing.Verbose() {
				t.Logf("seed %d, %s line %d, by %d, given to %d: %s", seed, kind, at+1, l.writer, credit.Edit, l.text)
			}
			if l.writer == 0 {
				count(kind+" lines by hand that are nobody's", credit.Edit == 0)
			} else {
				count(kind+" lines of an edit that are found", credit.Edit == l.writer)
				count(kind+" lines of an edit that go to no other", credit.Edit == l.writer || credit.Edit == 0)
			}
		}
	}
	for name, least := range map[string]float64{
		"unique lines by hand that are nobody's": 0.995, "unique lines of an edit that are found": 0.98, "unique lines of an edit that go to no other": 0.99,
		"repeated lines by hand that are nobody's": 0.96, "repeated lines of an edit that are found": 0.9, "repeated lines of an edit that go to no other": 0.97,
	} {
		if t.Logf("%s: %.4f of %d", name, tallies[name].share(), tallies[name].all); tallies[name].share() < least {
			t.Errorf("%s: under %.3f", name, least)
		}
	}
}
