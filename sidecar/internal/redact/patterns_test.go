package redact

import (
	"testing"

	"backstory/sidecar/internal/chat"
)

func TestAPatternHidesWhatThePreviewShowed(t *testing.T) {
	for _, c := range []struct{ name, pattern, prompt, want string }{
		{"a ticket", "ACME-\u200b4821", "See ACME-4821.", "See [REDACTED]."},
		{"an address", "ann+shop@\u200bexample.com", "Mail ann+shop@example.com now", "Mail [REDACTED] now"},
		{"a path at home", "~/clients/orion", "Open /home/ann/clients/orion/plan.md", "Open [REDACTED]/plan.md"},
		{"a path that another door makes relative", "~/shop/orion.md", "Open /home/ann/shop/orion.md", "Open [REDACTED]"},
		{"a relative path", "cat orion.md", "Run cat /home/ann/shop/orion.md now", "Run [REDACTED] now"},
		{"emphasis", "Orion launch", "The **Orion** launch is on", "The [REDACTED] is on"},
		{"inside an emphasis", "Orion launch", "The **Orion launch** is on", "The **[REDACTED]** is on"},
		{"code and a name", "orion_db host", "Use `orion_db` _host_ here", "Use [REDACTED] here"},
		{"a wrapped quote", "Orion launch", "> the Orion\n> launch", "> the [REDACTED]"},
		{"an entity", "R&D plan", "The *R&amp;D* plan", "The [REDACTED]"},
		{"a path as code", "see ~/orion", "see `/home/ann/orion`", "[REDACTED]"},
		{"no match", "Orion launch", "The **Orion** lunch", "The **Orion** lunch"},
		{"a selection", PatternOf(" the (new)\u00a0Orion\nlau…"), "Plan the (new)  **Orion** launch", "Plan [REDACTED]nch"},
		{"table cells", PatternOf("Orion\t12k"), "| Orion | 12k |", "| [REDACTED] |"},
		{"a fixed space", "Orion launch", "The Orion\u00a0launch", "The [REDACTED]"},
		{"a selection over a secret", PatternOf("as ann:[REDACTED] on orion"), "Log in as ann:x on orion.", "Log in [REDACTED]."},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, err := New(Options{Patterns: []string{c.pattern}, Home: "/home/ann", Roots: []string{"/home/ann/shop"}})
			if err != nil {
				t.Fatal(err)
			}
			family := chat.Family{{Turns: []chat.Turn{{Prompt: c.prompt}}}}
			got, count, err := r.Redact(Content{Chats: family}, nil)
			if err != nil || got.Chats[0].Turns[0].Prompt != c.want {
				t.Fatalf("got %q, %v; want %q", got.Chats[0].Turns[0].Prompt, err, c.want)
			}
			if places := r.CountMatches(family); places != count {
				t.Errorf("counted %d places, and hid %d", places, count)
			}
		})
	}
}
