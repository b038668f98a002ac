package cliffs

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"backstory/sidecar/internal/dev/apptest"
	"backstory/sidecar/internal/dev/cursortest"
	"backstory/sidecar/internal/dev/opiktest"
)

func BenchmarkRaggedTable(b *testing.B) {
	tenfold(b, 1000, func(w *world, side int) {
		w.reply(strings.Repeat("|a", side) + "|\n" + strings.Repeat("|-", side) + "|\n" + strings.Repeat("x\n", side))
		w.measureAttach()
	})
}

func BenchmarkPagingOverMCP(b *testing.B) {
	tenfold(b, 100, func(w *world, turns int) {
		c := w.Chat("long")
		w.Cursor.Transaction(func() {
			for range turns {
				c.Turn("Explain the tax", cursortest.Say(numbered("Rule # rounds the total half up.\n", 5000)))
			}
		})
		w.run("index")
		w.measure("every page", func() { apptest.Says(b, w.readPages(c.ID, turns), fmt.Sprint("## Prompt ", turns)) })
	})
}

func BenchmarkPasswords(b *testing.B) {
	for _, shape := range []struct{ name, line string }{
		{"alike at the start", "password=Welcome2026-#x\n"}, {"alike at the end", "password=x#-Welcome2026\n"}, {"repeated", "password=Welcome2026-x\n"},
	} {
		b.Run(shape.name, func(b *testing.B) {
			tenfold(b, 200_000, func(w *world, size int) {
				id := w.reply(numbered(shape.line, size))
				w.measure("export", func() { apptest.Says(b, w.run("export", id), "password=[REDACTED]\npassword=[REDACTED]") })
			})
		})
	}
}

func BenchmarkHugePrompt(b *testing.B) {
	for _, shape := range []struct{ name, unit, word string }{
		{"one line", "the order # is late ", "late"}, {"many lines", "line # of the log says that all is well\n", "well"},
		{"Japanese", "請求書の合計に消費税を加えてください", "消費税"}, {"camelCase", "calculateInvoiceTotal(orderOf#) ", "invoice"},
	} {
		b.Run(shape.name, func(b *testing.B) {
			tenfold(b, 2_000_000, func(w *world, size int) {
				w.Repo.Git("switch", "-c", "tax")
				w.measureEveryUse(w.Chat("tax").Turn(numbered(shape.unit, size)).ID, shape.word)
			})
		})
	}
}

func BenchmarkOddMarkdown(b *testing.B) {
	tenfold(b, 20_000, func(w *world, size int) {
		var text strings.Builder
		for depth := 0; depth*depth < size; depth++ {
			text.WriteString(strings.Repeat("  ", depth) + "- a " + strings.Repeat("`", depth) + "\n")
		}
		for _, unit := range []string{"> ", "- ", "[a](", "*a_ ", "<a ", "[r#]: /#\n"} {
			text.WriteString("\n\n" + numbered(unit, size))
		}
		w.reply(text.String())
		w.run("privacy", "add-pattern", "Heron") // which is also looked for in the text as it reads
		w.measureAttach()
	})
}

func BenchmarkLongCommands(b *testing.B) {
	tenfold(b, 20_000, func(w *world, size int) {
		w.Repo.Git("switch", "-c", "tax")
		c := w.Chat("tax").Turn("Check it", cursortest.Shell(numbered("cd d#; echo late > f; npm test; ", size), "ok"),
			cursortest.Shell(numbered("echo $(", size)+" > f", ""),
			cursortest.Shell("cat > tax.go <<EOF\n"+numbered("var rate# = lookUp(#)\n", size)+"EOF", ""))
		w.measureEveryUse(c.ID, "late")
	})
}

func BenchmarkManySteps(b *testing.B) {
	tenfold(b, 500, func(w *world, count int) {
		w.Repo.Git("switch", "-c", "tax")
		var steps []cursortest.Step
		for number := range count {
			steps = append(steps, cursortest.Shell(fmt.Sprint("go test ./p", number), "ok"), apptest.Edit(w.Repo, fmt.Sprint(number%50, ".go"), apptest.Code(fmt.Sprint("tax", number))...))
		}
		c := w.Chat("tax")
		w.Cursor.Transaction(func() { c.Turn("Round the tax", steps...) })
		w.measureEveryUse(c.ID, "round")
	})
}

// numbered repeats a unit up to a size in bytes, with a rising number for each #.
func numbered(unit string, size int) string {
	var text strings.Builder
	for number := 0; text.Len() < size; number++ {
		text.WriteString(strings.ReplaceAll(unit, "#", strconv.Itoa(number)))
	}
	return text.String()
}

// reply indexes a chat with one reply on a new branch, and returns its id.
func (w *world) reply(text string) string {
	w.Repo.Git("switch", "-c", "tax")
	c := w.Chat("tax").Turn("Round the tax", cursortest.Say(text))
	w.run("index")
	return c.ID
}

func (w *world) measureAttach() {
	for _, mode := range []string{"brief", "full"} {
		w.measure("attach "+mode, func() { apptest.Says(w.b, w.run("attach", "--dry-run", "--mode", mode), "Put together by") })
	}
}

// measureEveryUse takes a chat that is called "tax", and a word of it.
func (w *world) measureEveryUse(id, word string) {
	w.measure("index", func() {
		w.dropIndex()
		w.run("index")
	})
	for _, args := range [][]string{{"list"}, {"search", word}, {"show", id}, {"export", id}} {
		w.measure(args[0], func() { apptest.Says(w.b, w.run(args...), "tax") })
	}
	w.measureAttach()
	w.measure("MCP", func() { apptest.Says(w.b, w.readPages(id, 3), "# tax") })
	w.measure("sync", func() {
		opik := opiktest.Start(opiktest.Options{})
		defer opik.Close()
		w.Env["OPIK_URL_OVERRIDE"] = opik.URL
		w.run("sync")
		apptest.Equal(w.b, len(opik.Thread(id)), 1)
	})
}

// readPages asks one MCP server for at most so many pages of a chat.
func (w *world) readPages(id string, most int) string {
	var pages strings.Builder
	w.talk(func(stdin io.WriteCloser, stdout io.Reader) {
		session, err := sdk.NewClient(&sdk.Implementation{Name: "benchmark"}, nil).Connect(w.b.Context(), &sdk.IOTransport{Reader: io.NopCloser(stdout), Writer: stdin}, nil)
		apptest.Must(w.b, err)
		for page, more := 1, true; more && page <= most; page++ {
			result, err := session.CallTool(w.b.Context(), &sdk.CallToolParams{Name: "get_chat", Arguments: map[string]any{"id": id, "page": page}})
			apptest.Must(w.b, err)
			text := result.Content[0].(*sdk.TextContent).Text
			pages.WriteString(text)
			more = strings.Contains(text, "Call get_chat again")
		}
	}, "mcp")
	return pages.String()
}
