package codex

import (
	"cmp"
	"fmt"

	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/source/internal/rawjson"
)

// usage holds a turn's tokens by both of Codex's accounts. Older versions only have the counts.
type usage struct {
	recorded, counted *chat.Tokens
	responses         map[string]bool
}

func (u usage) tokens() *chat.Tokens { return cmp.Or(u.recorded, u.counted) }

func (s *session) addUsage(fields rawjson.Members) {
	u, id := &s.current().usage, fields.Get("response_id").Text()
	if id != "" && u.responses[id] {
		return
	}
	if u.responses == nil {
		u.responses = map[string]bool{}
	}
	u.responses[id], u.recorded = true, sum(u.recorded, tokensOf(fields.Get("usage")))
}

// addTokenCount skips a count that leaves the totals as they were: it was only sent again.
func (s *session) addTokenCount(fields rawjson.Members) {
	info := fields.Get("info")
	latest := info.Get("last_token_usage")
	if !latest.IsObject() {
		return
	}
	s.ContextUsed = cmp.Or(latest.Get("total_tokens").Int(), s.ContextUsed)
	s.ContextWindow = cmp.Or(info.Get("model_context_window").Int(), s.ContextWindow)
	totals := totalsOf(fields, s.Totals)
	if totals == s.Totals {
		return
	}
	s.Totals = totals
	t := s.current()
	t.usage.counted = sum(t.usage.counted, tokensOf(latest))
	// Without an id, a fork's copy of a turn is known by its ancestry, its prompt and the totals that it first reached.
	if t.RequestID == "" && t.ID != "" {
		t.RequestID = chat.PromptID(fmt.Sprint(cmp.Or(s.eldestID, s.file.ChatID), t.ID, totals), 0)
	}
}

// totalsOf gives those before for a count that has none.
func totalsOf(count rawjson.Members, before [3]int) [3]int {
	total := count.Get("info").Get("total_token_usage")
	if !total.IsObject() {
		return before
	}
	return [3]int{total.Get("input_tokens").Int(), total.Get("cached_input_tokens").Int(), total.Get("output_tokens").Int()}
}

// tokensOf needs no sums: Codex's input includes the cache, and its output the reasoning.
func tokensOf(used rawjson.Value) *chat.Tokens {
	fields := used.Members()
	known := func(name string) *int {
		if count, ok := fields.Get(name).Number(); ok && count >= 0 {
			return new(int(count))
		}
		return nil
	}
	tokens := chat.Tokens{
		Input: max(fields.Get("input_tokens").Int(), 0), Output: max(fields.Get("output_tokens").Int(), 0),
		CacheRead: known("cached_input_tokens"), CacheWrite: known("cache_write_input_tokens"),
	}
	if tokens.Input == 0 && tokens.Output == 0 {
		return nil
	}
	return &tokens
}

func sum(a, b *chat.Tokens) *chat.Tokens {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	total := *a
	total.Add(*b)
	return &total
}
