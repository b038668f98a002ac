package gitlink

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

const (
	hour       = 3600
	yearsAgo   = -100_000 * hour
	beforeGit  = -400_000 * hour
	yearsAhead = 1_000_000 * hour
)

// claims dates a switch every ten minutes, some of them off, and returns what the timeline says just after each:
// "+" for the right branch, "-" for none and "!" for a wrong one.
func claims(lines int, off map[int]int64) (got string) {
	var times []int64
	for i := range lines {
		times = append(times, int64(600*i)+off[i])
	}
	log, head := switches(times...)
	timeline := NewTimeline(log, head, nil)
	for i := range lines {
		switch branchAt(timeline, second(int64(600*i+120))) {
		case unknown:
			got += "-"
		case fmt.Sprint("b", i+1):
			got += "+"
		default:
			got += "!"
		}
	}
	return got
}

func TestWrongClocks(t *testing.T) {
	for want, off := range map[string]map[int]int64{
		"--":          {1: yearsAgo},
		"-+":          {0: beforeGit},
		"-++":         {0: yearsAhead},
		"+--":         {2: yearsAhead},
		"+--++":       {2: beforeGit},
		"---++":       {2: yearsAgo},
		"+++--":       {4: yearsAgo},
		"+++--++":     {4: yearsAgo},
		"------+":     {1: yearsAgo, 2: yearsAgo, 3: yearsAgo, 4: yearsAgo, 5: yearsAgo},
		"+----+":      {2: yearsAhead, 3: yearsAhead, 4: yearsAhead},
		"+-------++":  {2: hour},
		"+++++++--++": {8: -hour},
	} {
		if got := claims(len(want), off); got != want {
			t.Errorf("with lines off by %v: got %s, want %s", off, got, want)
		}
	}
}

func TestFarWrongClocksNeverNameAWrongBranch(t *testing.T) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for range 2000 {
		lines, off := 1+random.IntN(12), map[int]int64{}
		// A log that begins in a possible past contradicts nothing, so the first line is right.
		for i := 1; i < lines; i++ {
			off[i] = []int64{0, 0, 0, yearsAgo, beforeGit, yearsAhead}[random.IntN(6)]
		}
		if got := claims(lines, off); strings.Contains(got, "!") {
			t.Fatalf("with lines off by %v: got %s", off, got)
		}
	}
}

func TestASmallStepBackCostsNothing(t *testing.T) {
	log, head := switches(100, 200, 198, 300)
	want := []Interval{{second(100), second(200), "b1"}, {second(200), second(300), "b3"}, {second(300), time.Time{}, "b4"}}
	equal(t, NewTimeline(log, head, nil).Intervals(), want)
}

func TestASavedLineStaysMisdatedOnceItsTimeHasCome(t *testing.T) {
	read, _ := parseLog(logText(fmt.Sprintf("<0> <0> Dev <dev> %d +0000\n", time.Now().Unix()+24*hour)))
	equal(t, read[0].Misdated, true)

	saved, head := switches(100, 200)
	saved[1].Misdated = true
	current, _ := switches(100, 200)
	equal(t, branchAt(NewTimeline(MergeLogs(saved, current), head, nil), second(150)), unknown)
}
