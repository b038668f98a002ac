// Bench measures bin/backstory on generated stores, and fails when it misses a target. Run it with `make bench`.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"text/tabwriter"
)

// The heavy store follows a published real one. The other two differ only in their number of chats.
var (
	heavy = shape{name: "heavy", chats: 641, payload: 1, ballast: true}
	small = shape{name: "small", chats: 641, payload: 0.05}
	large = shape{name: "tenfold", chats: 6410, payload: 0.05}
)

func main() {
	log.SetFlags(0)
	binary := flag.String("binary", filepath.Join("bin", "backstory"), "the program to measure")
	dir := flag.String("dir", filepath.Join(os.TempDir(), "backstory-bench"), "where the stores (7 GB) are generated, and kept for the next run")
	only := flag.String("only", "", "heavy, scaling or sessions, to run one part")
	node := flag.String("node", cmp.Or(os.Getenv("NODE22"), "node"), "Node 22.13 or later, for the baseline")
	flag.Parse()
	program, err := filepath.Abs(*binary)
	check(err)

	var figures []figure
	run := func(s shape) measures { return measure(program, prepare(filepath.Join(*dir, s.name), s), noBaseline) }
	if *only == "" || *only == "heavy" {
		store := prepare(filepath.Join(*dir, heavy.name), heavy)
		figures = append(figures, heavyFigures(measure(program, store, baselineOf(*node, store)))...)
	}
	if *only == "" || *only == "scaling" {
		figures = append(figures, scalingFigures(run(small), run(large))...)
	}
	if *only == "" || *only == "sessions" {
		figures = append(figures, sessionFigures(program, filepath.Join(*dir, "sessions"))...)
	}
	if missed := report(figures); missed > 0 {
		log.Fatalf("%d targets missed", missed)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// figure is one line of the report. A zero target is none.
type figure struct {
	name, detail  string
	value, target float64
}

func heavyFigures(m measures) []figure {
	relative := func(name string, seconds, target float64) figure {
		if m.baseline == 0 {
			return figure{name: name + ", s", value: seconds}
		}
		return figure{name: name + " / baseline", detail: fmt.Sprintf("%.3f s", seconds), value: seconds / m.baseline, target: target}
	}
	return []figure{
		{name: "baseline, s", value: m.baseline},
		relative("first chats in the sidebar, never indexed", m.firstChats, 0.08),
		relative("whole list of one branch, never indexed", m.firstList, 0.3),
		relative("index of everything", m.index, 0.8),
		{name: "peak memory of that, MB", value: m.indexMB, target: 250},
		{name: "index size / messages", value: m.sizeShare, target: 0.25},
		relative("list", m.list, 0.01),
		relative("search", m.search, 0.02),
		{name: "a new turn reaches the sidebar, s", value: m.turnDelay, target: 0.5},
		relative("CPU for one new turn", m.turnCPU, 0.01),
		{name: "share of a core while Cursor writes no chat", value: m.idleShare, target: 0.01},
	}
}

// flat is the most that a cost may grow while the store grows tenfold.
const flat = 2

func scalingFigures(one, ten measures) []figure {
	ratio := func(name string, from, to, target float64) figure {
		return figure{name: name, detail: fmt.Sprintf("%.3f to %.3f", from, to), value: to / from, target: target}
	}
	return []figure{
		ratio("index time, tenfold / small", one.index, ten.index, 12),
		ratio("index memory, tenfold / small", one.indexMB, ten.indexMB, flat),
		ratio("list, tenfold / small", one.list, ten.list, flat),
		ratio("CPU for one new turn, tenfold / small", one.turnCPU, ten.turnCPU, flat),
		ratio("CPU for one new turn, 5,000 messages / new chat", one.turnCPU, one.longTurnCPU, flat),
		{name: "share of a core while Cursor writes no chat, tenfold", value: ten.idleShare, target: 0.01},
	}
}

func report(figures []figure) (missed int) {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, f := range figures {
		verdict := ""
		if f.target > 0 {
			verdict = fmt.Sprintf("target %g", f.target)
			if f.value > f.target {
				verdict += "  MISSED"
				missed++
			}
		}
		_, _ = fmt.Fprintf(out, "%s\t%.3f\t%s\t%s\n", f.name, f.value, f.detail, verdict)
	}
	check(out.Flush())
	return missed
}
