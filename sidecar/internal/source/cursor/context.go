package cursor

import (
	"cmp"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
)

const settingsKey = "src.vs.platform.reactivestorage.browser.reactiveStorageServiceImpl.persistentStorage.applicationUser"

// contextUsage prefers the chat's own breakdown to a saved canvas, and the catalog's window to either's.
func (p *globalPass) contextUsage(f *fetcher, whole *chat.Chat, rec record) *chat.ContextUsage {
	breakdown := rec.fields["promptTokenBreakdown"].Object()
	own := usageOf(breakdown["totalUsedTokens"], breakdown["maxTokens"], breakdown["categories"])
	window := func() int { return p.catalogWindow(f, whole.Model) }
	if usage := complete(own, whole.Model, window); usage != nil {
		return usage
	}
	saved, _ := p.store.reader.sights().canvases.get(p.store.reader.savedCanvases)
	return complete(saved[whole.ID].usageOf(whole), whole.Model, window)
}

// usageOf is nil without a total and some of its parts. The items that make up a part are never looked at.
func usageOf(total, window, categories rawjson.Value) *chat.ContextUsage {
	usage := chat.ContextUsage{Used: total.Int(), Window: window.Int()}
	for category := range categories.Items() {
		fields := category.Object()
		id, tokens := fields["id"].Text(), fields.First("estimatedTokens", "tokens").Int()
		if id != "" && tokens > 0 {
			usage.Categories = append(usage.Categories, chat.ContextCategory{ID: id, Label: fields["label"].Text(), Tokens: tokens})
		}
	}
	if usage.Used <= 0 || len(usage.Categories) == 0 {
		return nil
	}
	return &usage
}

// complete is nil unless the window is known too.
func complete(partial *chat.ContextUsage, model string, catalogWindow func() int) *chat.ContextUsage {
	if partial == nil {
		return nil
	}
	usage := *partial
	usage.Model, usage.Window = model, cmp.Or(catalogWindow(), usage.Window)
	if usage.Window <= 0 {
		return nil
	}
	return &usage
}

// catalogWindow is zero for a model that Cursor's catalog does not give a window.
func (p *globalPass) catalogWindow(f *fetcher, model string) int {
	windows, _ := p.windows.get(func() (map[string]int, error) {
		settings, _ := objectOf(f.getIn(p.items, settingsKey))
		windows := map[string]int{}
		for entry := range settings["availableDefaultModels2"].Items() {
			fields := entry.Object()
			if window := fields["contextTokenLimit"].Int(); window > 0 {
				// Several entries may share a server's model, so the entry of that very name comes first.
				server := fields["serverModelName"].Text()
				windows[server] = cmp.Or(windows[server], window)
				windows[fields["name"].Text()] = window
			}
		}
		delete(windows, "")
		return windows, f.err
	})
	return windows[model]
}
