package chat

import "cmp"

// Tokens is what one turn used.
type Tokens struct {
	// Input includes the two figures of the cache, which are nil where the agent recorded none.
	Input      int  `json:"input"`
	Output     int  `json:"output"`
	CacheRead  *int `json:"cacheRead,omitempty"`
	CacheWrite *int `json:"cacheWrite,omitempty"`
}

// Add leaves a figure of the cache nil unless one of the two has it.
func (t *Tokens) Add(more Tokens) {
	t.Input, t.Output = t.Input+more.Input, t.Output+more.Output
	t.CacheRead, t.CacheWrite = sumOfKnown(t.CacheRead, more.CacheRead), sumOfKnown(t.CacheWrite, more.CacheWrite)
}

// Less is what was used since an earlier count.
func (t *Tokens) Less(earlier Tokens) Tokens {
	less := func(now, then *int) *int {
		if now == nil || then == nil {
			return now
		}
		return new(max(*now-*then, 0))
	}
	return Tokens{
		Input: max(t.Input-earlier.Input, 0), Output: max(t.Output-earlier.Output, 0),
		CacheRead: less(t.CacheRead, earlier.CacheRead), CacheWrite: less(t.CacheWrite, earlier.CacheWrite),
	}
}

func sumOfKnown(a, b *int) *int {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

// Cost is what Cursor charged a chat for one model.
type Cost struct {
	Model    string  `json:"model"`
	Cents    float64 `json:"cents"`
	Requests int     `json:"requests,omitempty"`
}

// ContextUsage is the latest picture of a chat's context window.
type ContextUsage struct {
	Model      string            `json:"model,omitempty"`
	Used       int               `json:"used"`
	Window     int               `json:"window"`
	Categories []ContextCategory `json:"categories,omitempty"`
}

// ContextCategory is one share of the context, such as rules or tools.
type ContextCategory struct {
	ID     string `json:"id"`
	Label  string `json:"label,omitempty"`
	Tokens int    `json:"tokens"`
}

// CostCents is the chat's whole cost, or nil where Cursor recorded none.
func (c *Chat) CostCents() *float64 {
	var total float64
	for _, cost := range c.Costs {
		total += cost.Cents
	}
	if total == 0 {
		return nil
	}
	return &total
}
