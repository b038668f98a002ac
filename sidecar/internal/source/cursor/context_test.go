package cursor_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"backstory/sidecar/internal/chat"
	ct "backstory/sidecar/internal/dev/cursortest"
)

func (w *world) catalog(models ...object) {
	w.PutItem("src.vs.platform.reactivestorage.browser.reactiveStorageServiceImpl.persistentStorage.applicationUser",
		object{"availableDefaultModels2": models})
}

func (w *world) canvas(name, chatID string, used int, at time.Time) {
	path := filepath.Join(w.ProjectDir(w.app), "canvases", "context-usage-"+name+".canvas.data.json")
	w.WriteFile(path, ct.JSON(object{"contextUsage": object{
		"composerId": chatID, "totalTokensUsed": used, "contextWindowSize": 1000,
		"categories": []object{{"id": "rules", "label": "Rules", "tokens": used}}, "items": []object{{"text": "private"}},
	}}))
	check(os.Chtimes(path, at, at))
}

func TestContextUsage(t *testing.T) {
	w := newWorld(t)
	w.catalog(object{"name": "grok", "serverModelName": "grok-4.6", "contextTokenLimit": 256000}, object{"name": "no-limit"})
	categories := []object{{"id": "tools", "estimatedTokens": 6716}, {"id": "rules", "estimatedTokens": 0}, {"id": "conversation", "estimatedTokens": 90000}}
	usage := func(model string, breakdown object) *chat.ContextUsage {
		return w.read(w.Chat("usage", w.app).With("modelConfig", object{"modelName": model}).With("promptTokenBreakdown", breakdown).Turn("Hi")).Context
	}
	for model, window := range map[string]int{"grok": 256000, "grok-4.6": 256000, "no-limit": 300000, "unlisted": 300000} {
		equal(t, usage(model, object{"totalUsedTokens": 96716, "maxTokens": 300000, "categories": categories}), &chat.ContextUsage{
			Model: model, Used: 96716, Window: window,
			Categories: []chat.ContextCategory{{ID: "tools", Tokens: 6716}, {ID: "conversation", Tokens: 90000}},
		})
	}
	for _, incomplete := range []object{
		nil, {"maxTokens": 1, "categories": categories}, {"totalUsedTokens": 1, "maxTokens": 1}, {"totalUsedTokens": 1, "categories": categories},
	} {
		equal(t, usage("unlisted", incomplete), nil)
	}
}

func TestACanvasServesUntilTheChatMovesOn(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("canvas", w.app).TurnAt(noon, "Hi")
	w.canvas("other", "another chat", 900, noon.Add(3*time.Hour))
	equal(t, w.read(written).Context, nil)

	w.canvas("a", written.ID, 200, noon.Add(2*time.Hour))
	w.canvas("b", written.ID, 100, noon.Add(time.Hour))
	equal(t, w.read(written).Context, &chat.ContextUsage{
		Model: "gpt-5", Used: 200, Window: 1000, Categories: []chat.ContextCategory{{ID: "rules", Label: "Rules", Tokens: 200}},
	})
	equal(t, w.read(written.TurnAt(noon.Add(4*time.Hour), "More")).Context, nil)
}

func TestARecordedZeroCostIsUnknown(t *testing.T) {
	w := newWorld(t)
	written := w.Chat("cost", w.app).With("usageData", object{"a": object{"costInCents": 96, "amount": 32}, "b": object{"costInCents": 0}})
	equal(t, w.read(written.Turn("Hi")).Costs, []chat.Cost{{Model: "a", Cents: 96, Requests: 32}})
}
