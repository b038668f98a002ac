package main

import (
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/dev/cursortest"
)

// measures are in seconds, unless their names say otherwise.
type measures struct {
	baseline                                   float64
	firstChats, firstList, index, list, search float64
	indexMB, sizeShare                         float64
	turnDelay, turnCPU, longTurnCPU, idleShare float64
}

type bench struct {
	store
	program string
}

func (b bench) dataDir() string { return b.git.Path("backstory") }

func (b bench) command(args ...string) *exec.Cmd {
	command := exec.Command(b.program, args...)
	command.Dir, command.Stderr = b.repo(0).Root, os.Stderr
	command.Env = append(b.git.Env(), "BACKSTORY_HOME="+b.dataDir())
	return command
}

func (b bench) seconds(args ...string) float64 {
	return timed(func() { check(b.command(args...).Run()) })
}

// cold measures with no index, and with Cursor's store in the system's cache.
func (b bench) cold(measure func() float64) float64 {
	return median(5, func() float64 {
		check(os.RemoveAll(b.dataDir()))
		return measure()
	})
}

func measure(program string, s store, baseline func() float64) (m measures) {
	log.Printf("measuring in %s", s.git.Home)
	b := bench{store: s, program: program}
	m.firstChats = b.cold(func() float64 {
		start, e := time.Now(), b.startEditor()
		defer e.close()
		e.until(func(list protocol.ListResult) bool { return len(list.Chats) > 0 })
		return time.Since(start).Seconds()
	})
	m.firstList = b.cold(func() float64 { return b.seconds("list") })
	var baselines []float64
	m.index = b.cold(func() float64 {
		baselines = append(baselines, baseline()) // by turns, since a shared machine's speed drifts
		command := b.command("index")
		defer func() { m.indexMB = max(m.indexMB, peakMegabytes(command.ProcessState)) }()
		return timed(func() { check(command.Run()) })
	})
	m.baseline = middle(baselines)
	m.sizeShare = float64(folderBytes(b.dataDir())) / float64(s.messageBytes)
	m.list = median(9, func() float64 { return b.seconds("list") })
	m.search = median(9, func() float64 { return b.seconds("search", "--all", commonWord) })
	b.measureLive(&m)
	return m
}

func (b bench) measureLive(m *measures) {
	b.cursor.Now = time.Now
	short, long := b.cursor.Chat("short", b.repo(0).Root), b.cursor.Chat("long", b.repo(0).Root).In(cursortest.Chunks)
	b.cursor.Transaction(func() {
		for range longChatTurns {
			long.Turn("Go on", slices.Repeat([]cursortest.Step{cursortest.Say("A step of a long chat.")}, stepsPerTurn)...)
		}
	})
	e := b.startEditor()
	defer func() {
		e.close()
		short.Delete()
		long.Delete()
		check(b.cursor.Close())
	}()
	e.until(func(list protocol.ListResult) bool { return !list.Indexing })
	_, m.longTurnCPU = e.newTurns(long)
	m.turnDelay, m.turnCPU = e.newTurns(short)

	const beats = 60 // long enough for the work that is done twice a minute to count at its true share
	m.idleShare = e.cpuOf(func() {
		for beat := range beats {
			b.cursor.PutItem("workbench.state", fmt.Sprint(beat))
			time.Sleep(time.Second)
		}
	}) / beats
}

func (e *editor) newTurns(c *cursortest.Chat) (delay, cpu float64) {
	const turns = 21
	cpu = e.cpuOf(func() {
		delay = median(turns, func() float64 {
			count := len(c.Turn("One more").TurnIDs())
			return timed(func() {
				e.until(func(list protocol.ListResult) bool {
					return slices.ContainsFunc(list.Chats, func(s protocol.Summary) bool { return s.ID == c.ID && s.TurnCount == count })
				})
			})
		})
	})
	return delay, cpu / turns
}

func timed(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func median(runs int, measure func() float64) float64 {
	values := make([]float64, runs)
	for i := range values {
		values[i] = measure()
	}
	return middle(values)
}

func middle(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func folderBytes(dir string) (total int64) {
	check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return err
	}))
	return total
}
