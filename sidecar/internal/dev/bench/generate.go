package main

import (
	"fmt"
	"log"
	"math"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"backstory/gitlink/gittest"
	"backstory/sidecar/internal/dev/cursortest"
)

// shape describes a store. Every chat has 12 turns of 13 steps, and ends in a commit.
type shape struct {
	name  string
	chats int
	// payload scales the size of each text.
	payload float64
	// ballast adds the rows that we never read, which are three quarters of a real file.
	ballast bool
}

const (
	repositories   = 5
	turnsPerChat   = 12
	stepsPerTurn   = 13
	chatsPerBranch = 10
	longChatTurns  = 360 // some 5,000 messages
)

// store is a generated home folder.
type store struct {
	git          *gittest.Sandbox
	cursor       *cursortest.Cursor
	messageBytes int
}

func (s store) repo(number int) *gittest.Repo { return s.git.At(fmt.Sprint("code/project", number)) }

// prepare generates a store, unless an earlier run did.
func prepare(home string, s shape) store {
	done := filepath.Join(home, "message-bytes")
	text, err := os.ReadFile(done)
	if err != nil {
		check(os.RemoveAll(home))
	}
	git := gittest.NewIn(home, check)
	made := store{git: git, cursor: cursortest.New(git.Home)}
	if err != nil {
		log.Printf("generating the %s store in %s", s.name, home)
		g := generator{store: made, shape: s, random: rand.New(rand.NewPCG(1, 2))}
		g.run()
		text = []byte(strconv.Itoa(g.messageBytes))
		check(os.WriteFile(done, text, 0o600))
	}
	made.messageBytes, err = strconv.Atoi(string(text))
	check(err)
	return made
}

type generator struct {
	store
	shape  shape
	random *rand.Rand
}

func (g *generator) run() {
	const minutesPerChat = 5 * (turnsPerChat + 4)
	g.git.Now = time.Now().Add(-time.Duration(g.shape.chats*minutesPerChat)*time.Minute - 48*time.Hour).Truncate(time.Second)
	g.cursor.Now = g.git.Tick
	for number := range repositories {
		g.git.Repo(g.repo(number).Root)
	}
	for number := range g.shape.chats {
		repo := g.repo(number % repositories)
		// Counted from the end, so that the last branch has as many chats in a store of any size.
		if left := (g.shape.chats - 1 - number) / repositories; left%chatsPerBranch == chatsPerBranch-1 {
			repo.Git("switch", "-c", fmt.Sprint("topic-", number), "main")
		}
		g.cursor.Transaction(func() { g.chat(number, repo) })
		repo.Commit("Work")
	}
	for number := range repositories {
		g.repo(number).Git("gc", "--quiet") // as git does by itself in a repository of this age
	}
	check(g.cursor.Close())
}

func (g *generator) chat(number int, repo *gittest.Repo) {
	c := g.cursor.Chat(fmt.Sprint("chat ", number), "")
	originals := cursortest.Object{}
	for range turnsPerChat {
		steps := make([]cursortest.Step, stepsPerTurn)
		for i := range steps {
			steps[i] = g.step(number, repo, originals)
			for field := range int(65 * g.shape.payload) {
				steps[i].Bubble[fmt.Sprint("unusedListOfContext", field)] = []string{}
			}
		}
		c.Turn(g.prose(5, 0.8), steps...)
		for i := 0; g.shape.ballast && i < 20; i++ {
			g.cursor.Put(fmt.Sprintf("agentKv:blob:%064x", g.random.Uint64()), make([]byte, g.size(9.2, 1.1)))
		}
	}
	c.With("originalFileStates", originals).Save()
	for _, bubble := range c.Bubbles {
		g.messageBytes += len(cursortest.JSON(bubble))
	}
}

func (g *generator) step(number int, repo *gittest.Repo, originals cursortest.Object) cursortest.Step {
	switch roll := g.random.IntN(100); {
	case roll < 12:
		return cursortest.Think(g.prose(5.5, 1))
	case roll < 35:
		return cursortest.Say(g.prose(5.5, 1))
	case roll < 47:
		name := fmt.Sprintf("part%d/file%d_%d.go", number%40, number, g.random.IntN(7))
		lines := strings.Split(g.code(6.3, 1), "\n")
		repo.Append(name, lines...)
		originals[cursortest.FileURI(repo.Path(name))] = cursortest.Object{"content": g.code(9, 0.5)}
		return cursortest.Edit(repo.Path(name), lines...)
	case roll < 57:
		return cursortest.Shell("go test ./...", g.code(6.5, 1.3))
	default:
		return cursortest.Read(repo.Path("README.md"), g.code(8.7, 1.4))
	}
}

// size is log-normal, as the sizes of real messages are.
func (g *generator) size(mu, sigma float64) int {
	return 1 + int(min(math.Exp(mu+sigma*g.random.NormFloat64()), 2e6)*g.shape.payload)
}

// commonWord is in nearly every chat.
var commonWord = wordOfRank(20)

// word draws from a vocabulary of 20,000 by Zipf's law.
func (g *generator) word() string { return wordOfRank(int(math.Pow(20_000, g.random.Float64()))) }

// wordOfRank makes rarer words longer. Few words start with another, as in a real language.
func wordOfRank(rank int) string {
	letters := rand.New(rand.NewPCG(uint64(rank), 0))
	word := make([]byte, 2+bits.Len(uint(rank))/2)
	for i := range word {
		word[i] = 'a' + byte(letters.IntN(26))
	}
	return string(word)
}

func (g *generator) prose(mu, sigma float64) string {
	return g.text(g.size(mu, sigma), func() string { return g.word() + " " })
}

// code has lines of about 30 bytes and a quote every 85, as the sources of Go's net/http and go/types do.
func (g *generator) code(mu, sigma float64) string {
	return g.text(g.size(mu, sigma), func() string {
		switch g.random.IntN(6) {
		case 0:
			return "\t\t" + g.word() + " := " + g.word() + "(" + g.word() + `, "` + g.word() + " " + g.word() + "\")\n"
		case 1:
			return "\t}\n"
		case 2:
			return "\t// " + g.text(45, func() string { return g.word() + " " }) + "\n"
		default:
			return "\tif " + g.word() + "." + g.word() + "(" + g.word() + ") != nil {\n"
		}
	})
}

func (g *generator) text(size int, piece func() string) string {
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(piece())
	}
	return strings.TrimSpace(text.String())
}
