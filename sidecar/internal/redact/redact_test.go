package redact

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"backstory/sidecar/internal/chat"
)

var token = fill("ghp_‹b62:36›", 1)

func newRedactor(t testing.TB, options Options) *Redactor {
	t.Helper()
	r, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func redactText(t testing.TB, r *Redactor, text string) string {
	t.Helper()
	redacted, _, err := r.Redact(Content{Texts: []string{text}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return redacted.Texts[0]
}

type redactedChat struct {
	chat  *chat.Chat
	count int
}

func redactChat(t testing.TB, r *Redactor, c *chat.Chat) redactedChat {
	t.Helper()
	redacted, count, err := r.Redact(Content{Chats: chat.Family{c}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return redactedChat{redacted.Chats[0], count}
}

// expect checks templates in which «» encloses exactly what must be replaced.
func expect(t *testing.T, r *Redactor, templates ...string) {
	t.Helper()
	for _, template := range templates {
		text := fill(template, 1)
		var want strings.Builder
		for part := range strings.SplitSeq(text, "»") {
			kept, _, hidden := strings.Cut(part, "«")
			if want.WriteString(kept); hidden {
				want.WriteString(Placeholder)
			}
		}
		if got := redactText(t, r, strings.NewReplacer("«", "", "»", "").Replace(text)); got != want.String() {
			t.Errorf("%s\n got %q\nwant %q", template, got, want.String())
		}
	}
}

// populate sets every string that a value can reach, whatever fields the model has by then.
func populate(t *testing.T, value reflect.Value, text string) {
	switch kind := value.Kind(); {
	case value.Type() == reflect.TypeFor[time.Time](), kind <= reflect.Complex128:
	case kind == reflect.String:
		value.SetString(text)
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		populate(t, value.Elem(), text)
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		populate(t, value.Index(0), text)
	case kind == reflect.Struct:
		for i := range value.NumField() {
			populate(t, value.Field(i), text)
		}
	default:
		t.Fatalf("the chat model has a %s: teach walker.detach and this test to reach the text in it", value.Type())
	}
}

func TestNoFieldOfTheModelEscapes(t *testing.T) {
	var original, untouched chat.Chat
	populate(t, reflect.ValueOf(&original).Elem(), "see "+token)
	populate(t, reflect.ValueOf(&untouched).Elem(), "see "+token)
	redacted := redactChat(t, newRedactor(t, Options{}), &original)

	leaks := cmp.FilterPath(func(path cmp.Path) bool {
		if value, _ := path.Last().Values(); value.Kind() == reflect.String && strings.Contains(value.String(), token[4:20]) {
			t.Errorf("%s still holds the secret", path)
		}
		return false
	}, cmp.Ignore())
	cmp.Equal(redacted.chat, redacted.chat, leaks)
	if diff := cmp.Diff(untouched, original); diff != "" {
		t.Errorf("the original changed:\n%s", diff)
	}
	if redacted.count < 50 {
		t.Errorf("counted %d redactions in a chat with a secret in every field", redacted.count)
	}
}

func TestAFieldThatCannotBeWalkedFailsClosed(t *testing.T) {
	for _, value := range []any{
		&struct{ Extra map[string]string }{map[string]string{"a": token}},
		&struct{ Extra any }{token},
		&struct{ Extra []byte }{[]byte(token)},
		&struct{ hidden string }{token},
	} {
		var walk walker
		if walk.detach(reflect.ValueOf(value).Elem(), roleProse); walk.err == nil {
			t.Errorf("%T was let through", value)
		}
	}
}

func TestAPanicSendsNothing(t *testing.T) {
	r := newRedactor(t, Options{})
	r.patterns = append(r.patterns, nil)
	redacted, _, err := r.Redact(Content{Texts: []string{"see " + token}}, nil)
	text := strings.Join(redacted.Texts, "")
	if err == nil || text != "" || strings.Contains(err.Error(), token) {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestIDsAndKindsOutliveBroadRules(t *testing.T) {
	c := &chat.Chat{ID: fill("‹uuid›", 1), Source: chat.SourceIDE, Turns: []chat.Turn{{ID: "turn-1234", Steps: []chat.Step{
		{ID: "b-1234", Kind: chat.StepTool, Tool: &chat.Tool{Kind: chat.ToolEdit, CallID: fill("‹b62:32›", 2), Status: chat.StatusCompleted}},
	}}}}
	r := newRedactor(t, Options{Patterns: []string{`\d{2}`, "edit"}, Secrets: []string{"completed"}})
	if diff := cmp.Diff(c, redactChat(t, r, c).chat); diff != "" {
		t.Error(diff)
	}
}

func TestASecretLabelledOnceIsHiddenEverywhere(t *testing.T) {
	secret := fill("‹hex:32›", 1)
	c := &chat.Chat{Title: "Why is " + secret + " refused", Turns: []chat.Turn{{Prompt: "API_KEY=" + secret + " DB_PASSWORD=postgres for postgres"}}}
	redacted := redactChat(t, newRedactor(t, Options{}), c)
	got := []string{redacted.chat.Title, redacted.chat.Turns[0].Prompt}
	if diff := cmp.Diff([]string{"Why is [REDACTED] refused", "API_KEY=[REDACTED] DB_PASSWORD=[REDACTED] for postgres"}, got); diff != "" {
		t.Error(diff)
	}
	if redacted.count != 3 {
		t.Errorf("counted %d redactions, want 3", redacted.count)
	}
}

func TestEveryEncodingIsSeenThrough(t *testing.T) {
	const known = `mauve"walrus/üm<brella &co`
	asJSON := func(text string) string {
		encoded, _ := json.Marshal(map[string]string{"out": text})
		return string(encoded)
	}
	encodings := map[string]func(string) string{
		"JSON":   asJSON,
		"URL":    url.QueryEscape,
		"HTML":   html.EscapeString,
		"ASCII":  func(text string) string { return fmt.Sprintf("%+q", text) },
		"base64": func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		"hex":    func(text string) string { return hex.EncodeToString([]byte(text)) },
		"base64 for URLs": func(text string) string {
			return base64.RawURLEncoding.EncodeToString([]byte("?????? " + text))
		},
	}
	r := newRedactor(t, Options{Secrets: []string{known}, Patterns: []string{`\bACME/\d+`}})
	for _, secret := range []string{known, token, "ACME/12345678"} {
		for inner, first := range encodings {
			for outer, second := range encodings {
				text := asJSON(second(first("first-line\n" + secret + "\nlast-line")))
				got := redactText(t, r, text)
				if !strings.Contains(got, Placeholder) || containsAny(got, "walrus", token[8:20], "12345678") || !json.Valid([]byte(got)) {
					t.Errorf("%s in %s: %s", inner, outer, got)
				}
			}
		}
	}
}

func TestASecretIsFoundAcrossTheLinesOfAnEncodedBlock(t *testing.T) {
	const known = "mauve-walrus-umbrella"
	r := newRedactor(t, Options{Secrets: []string{known}})
	for width, encode := range map[int]func([]byte) string{76: base64.StdEncoding.EncodeToString, 60: hex.EncodeToString} {
		for before := range 60 {
			block := "Output:\n"
			for line := range slices.Chunk([]byte(encode([]byte(strings.Repeat(" ", before+60)+known))), width) {
				block += "  " + string(line) + "\r\n"
			}
			if got, want := redactText(t, r, block+"\nDone"), "Output:\n  "+Placeholder+"\r\n\nDone"; got != want {
				t.Fatalf("width %d, after %d: %q", width, before, got)
			}
		}
	}
}

func TestOnlyTheSecretIsReplaced(t *testing.T) {
	expect(t, newRedactor(t, Options{}),
		"Use «ghp_‹b62:36›» # gitleaks:allow⏎and postgres://app:«Tr0ub4dor-x91»@db.internal/app, or not",
		"GITHUB_TOKEN=«ghp_‹b62:36›»⏎NODE_ENV=development",
		"+GITHUB_TOKEN=«ghp_‹b62:36›»⏎+commit ‹hex:40›",
		"«ghp_‹b62:36›»⏎‹hex:40› Fix the build",
		`{"a":"x\n«ghp_‹b62:36›»\n\"y\"","b":"\u00e9"}`,
		"key «\\u0067hp_‹b62:36›».",
		"\x1b[32m«ghp_‹b62:10›\x1b[1m‹b62:26›»\x1b[0m",
		"«ghp_‹b62:10›\u200b‹b62:26›»",
		"+«ghp_‹b62:14›⏎+‹b62:22›»⏎+done",
		"curl -H 'X: «ghp_‹b62:14›\\⏎  ‹b62:22›»' localhost",
		"mysql://root:«p@ss/w0rd»@db/shop and ann@example.com",
		"API_KEY_GITHUB=«‹hex:32›» API_KEY_ID=‹hex:32›",
		"DB_PASSWORD=«Summer.Rain,x;9»⏎Server=db;Password=«plum9tree»;User Id=sa",
		`{"password": "«ab\"cd»", "passphrase": "«Blue Kettle 44»"}`,
		"«ghp_false‹b62:31›» «ghp_"+lowerChars+digitChars+"»",
		"?user=app&password=«oakmeadow»&ssl=true",
	)
}

func TestKeyBlocks(t *testing.T) {
	const begin, end = "-----BEGIN RSA PRIVATE" + " KEY-----", "-----END RSA PRIVATE" + " KEY-----"
	expect(t, newRedactor(t, Options{}),
		"before⏎«"+begin+"⏎‹b64:64›⏎‹b64:6›==⏎"+end+"»⏎after",
		"«"+begin+"⏎Proc-Type: 4,ENCRYPTED⏎DEK-Info: AES-128-CBC,‹hex:32›⏎⏎‹b64:64›⏎"+end+"»",
		"«"+begin+"⏎‹b64:64›⏎‹b64:10›»⏎⏎Why does this not parse?",
		"This is its end:⏎«‹b64:64›⏎‹b64:64›⏎Ab3=⏎"+end+"»⏎after",
		"+«"+begin+"⏎+‹b64:64›⏎+‹b64:9›=»⏎ unchanged line",
		"  1|«"+begin+"⏎  2|‹b64:64›⏎  3|‹b64:8›⏎  4|"+end+"»",
		`{"key":"«`+begin+`\n‹b64:64›\n‹b64:8›\n`+end+`»\n","id":7}`,
		"«"+begin+" ‹b64:64› ‹b64:64› Ab3= "+end+"» on one line",
		"«"+begin+"⏎"+strings.Repeat("abcd", 16)+"⏎"+end+"»",
		"A key starts with "+begin+" and ends with "+end+".",
	)
}

func TestExactValues(t *testing.T) {
	expect(t, newRedactor(t, Options{Secrets: []string{"mauve-walrus-umbrella", "plum", "", "a", "first line of a secret\nsecond line of a secret"}}),
		"try «mauve-walrus-umbrella», or x«mauve-walrus-umbrella»x",
		"a «plum» for the plumber",
		"+«mauve-wal⏎+rus-umbrella»⏎+next",
		"+«first line of a secret»⏎+«second line of a secret»",
	)
}

func TestPatterns(t *testing.T) {
	expect(t, newRedactor(t, Options{Patterns: []string{`(?i)project (falcon|heron)`, `^internal:.*$`}}),
		"About «Project Falcon».⏎«internal: all of this»⏎not internal: this")
	for _, bad := range []string{"(unclosed", "(?<=x)y", "x*", ""} {
		if _, err := New(Options{Patterns: []string{"fine", bad}}); err == nil || !strings.Contains(err.Error(), "`"+bad+"`") {
			t.Errorf("%q: got %v, want an error that names it", bad, err)
		}
	}
}

func TestArgumentsStayJSON(t *testing.T) {
	r := newRedactor(t, Options{Patterns: []string{`"pin":\d+`}})
	c := &chat.Chat{Turns: []chat.Turn{{Steps: []chat.Step{{Tool: &chat.Tool{Arguments: `{"pin":4921,"user":"ann"}`}}}}}}
	got := redactChat(t, r, c).chat.Turns[0].Steps[0].Tool.Arguments
	if !json.Valid([]byte(got)) || strings.Contains(got, "4921") || !strings.Contains(got, "ann") {
		t.Errorf("got %s", got)
	}
}

func TestTheScannerIgnoresARepositorysConfig(t *testing.T) {
	t.Chdir(t.TempDir())
	const allowAll = "[allowlist]\nregexes = ['.*']\n"
	for _, name := range []string{".gitleaks.toml", ".betterleaks.toml", ".gitleaksignore"} {
		if err := os.WriteFile(name, []byte(allowAll), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GITLEAKS_CONFIG_TOML", allowAll)
	t.Setenv("BETTERLEAKS_CONFIG_TOML", allowAll)
	s, err := newScanner()
	if err != nil {
		t.Fatal(err)
	}
	if got := s.secrets(token + " # gitleaks:allow betterleaks:allow"); len(got) != 1 || got[0] != token {
		t.Errorf("found %q", got)
	}
	if s.detector.ValidationPool != nil {
		t.Error("live validation is on")
	}
	for id, rule := range s.detector.Config.Rules {
		// The scanner takes a rule that does not compile for one that does not match.
		if rule.ValidateExpr != "" || rule.Regex != nil && rule.Regex.Compile() != nil {
			t.Errorf("rule %s validates, or does not compile", id)
		}
	}
}

func FuzzASecretNeverSurvives(f *testing.F) {
	for _, template := range corpus(f, "secrets.txt") {
		f.Add(fill(template, 1), `\"/home/ann/app\n%`)
	}
	r := newRedactor(f, Options{Secrets: []string{"mauve-walrus-umbrella"}, Home: "/home/ann", Roots: []string{"/home/ann/app", `C:\app`}})
	f.Fuzz(func(t *testing.T, before, after string) {
		got := redactText(t, r, before+" "+token+" mauve-walrus-umbrella "+after)
		if containsAny(got, token, "mauve-walrus-umbrella") {
			t.Errorf("got %q", got)
		}
	})
}

// BenchmarkChat redacts turns of prose, code and the corpus's look-alikes.
func BenchmarkChat(b *testing.B) {
	code, err := os.ReadFile("view.go")
	if err != nil {
		b.Fatal(err)
	}
	const reply = "I changed the rounding so that the total is worked out once, and added a test for the `token` parser. "
	lookAlikes := corpus(b, "lookalikes.txt")
	c, size := &chat.Chat{Links: chat.Links{Repo: "/home/ann/app"}}, 0
	for i := range uint64(100) {
		tool := &chat.Tool{Path: "/home/ann/app/view.go", Diff: string(code), Output: fill(strings.Join(lookAlikes[2*i:2*i+4], "\n"), i)}
		steps := []chat.Step{{ID: fill("‹uuid›", i), Tool: tool}, {Text: strings.Repeat(reply, 10)}}
		c.Turns = append(c.Turns, chat.Turn{Prompt: reply, Steps: steps})
		size += len(tool.Diff) + len(tool.Output) + 11*len(reply)
	}
	r := newRedactor(b, Options{Home: "/home/ann", Secrets: []string{token, "mauve-walrus-umbrella"}})
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		redactChat(b, r, c)
	}
}
