package chat

import (
	"slices"
	"strings"
	"unicode"
)

// assentWords are those of which "yes", "ok, go ahead" and "do option 2 please" are made. A longer number, as in
// "fix #123", names something of its own.
var assentWords = strings.Fields(`
	yes y yeah yep yup ya yea ok okay k kk sure fine alright right correct agreed agree approved approve confirm confirmed
	lgtm good great perfect nice cool awesome excellent sounds looks seems makes sense works thanks thank you please pls plz thx ty
	ship thing absolutely definitely exactly
	go ahead on for continue proceed resume carry keep going next again retry try do did make apply implement start begin fix
	it that this these those them all both the a b c s so and then now with to me let lets us we can i like is
	1 2 3 4 5 6 7 8 9 plan change changes option options step first second third one approach as suggested proposed recommended
	ja gerne weiter bitte oui vas continuez si sí sim vale dale continúa continua да давай продолжай
	はい お願いします 続けて 好 好的 是 是的 可以 继续 繼續 네 응 계속`)

// mostAssentWords is the length beyond which a prompt says something of its own.
const mostAssentWords = 8

// OnlyAgrees reports whether a prompt asks for nothing by itself: it accepts what was proposed, or no person typed it.
func (t *Turn) OnlyAgrees() bool {
	// A prompt without words may be a picture, and one with an attachment points at it.
	return t.Simulated || len(t.Attachments) == 0 && strings.TrimSpace(t.Prompt) != "" && isAssent(t.Prompt)
}

func isAssent(prompt string) bool {
	count := 0
	for word := range strings.FieldsFuncSeq(prompt, func(char rune) bool { return !unicode.In(char, unicode.Letter, unicode.Mark, unicode.Digit) }) {
		if count++; count > mostAssentWords || !slices.Contains(assentWords, strings.ToLower(word)) {
			return false
		}
	}
	return true
}

// proposalLength is how much of a reply's end is kept, in characters.
const proposalLength = 600

// RequestOf returns what the turn at a position was asked to do. For one that only agrees that is an earlier prompt,
// and proposal is the end of the reply that it accepted. Turn gives nil for one that is gone.
func RequestOf(position int, turn func(position int) *Turn) (request, proposal string) {
	own := turn(position)
	for earlier := position - 1; earlier >= 0 && own.OnlyAgrees(); earlier-- {
		before := turn(earlier)
		// What was accepted may be in a turn that is not at hand.
		if before == nil || own.Number != 0 && own.Number-before.Number != position-earlier {
			break
		}
		if proposal == "" {
			proposal = EndOf(before.ClosingReply(), proposalLength)
		}
		if !before.OnlyAgrees() {
			return before.Prompt, proposal
		}
	}
	return own.Prompt, proposal
}

// EndOf keeps so many characters of a reply's end. It cuts at the start of a line if it can.
func EndOf(reply string, limit int) string {
	chars := []rune(strings.TrimSpace(reply))
	if len(chars) <= limit {
		return string(chars)
	}
	end := string(chars[len(chars)-limit:])
	if _, rest, found := strings.Cut(end, "\n"); found && len(rest) > len(end)/4 {
		end = rest
	}
	return "…" + strings.TrimSpace(end)
}

// Request is RequestOf for a chat that is at hand.
func (c *Chat) Request(position int) (request, proposal string) {
	return RequestOf(position, func(at int) *Turn { return &c.Turns[at] })
}
