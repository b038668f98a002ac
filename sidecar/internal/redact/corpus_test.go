package redact

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// draws is how often each case is filled in, so that the figures do not rest on one lucky token.
const draws = 20

var alphabets = map[string]string{
	"b62": alnumChars, "b64": alnumChars + "+/", "url": alnumChars + "-_", "hex": digitChars + "abcdef",
	"b32": upperChars + "234567", "az09": lowerChars + digitChars, "num": digitChars,
}

var blank = regexp.MustCompile(`‹(\w+):(\d+)›`)

// fill makes text from a template in the corpus's format.
func fill(template string, seed uint64) string {
	random := rand.New(rand.NewPCG(seed, uint64(len(template))))
	template = strings.NewReplacer("⏎", "\n", "‹uuid›", "‹hex:8›-‹hex:4›-4‹hex:3›-a‹hex:3›-‹hex:12›").Replace(template)
	return blank.ReplaceAllStringFunc(template, func(match string) string {
		parts := blank.FindStringSubmatch(match)
		size, _ := strconv.Atoi(parts[2])
		text := make([]byte, size)
		for i := range text {
			text[i] = alphabets[parts[1]][random.IntN(len(alphabets[parts[1]]))]
		}
		return string(text)
	})
}

var corpusRoot = filepath.Join("..", "..", "..", "testdata", "redact")

func corpus(t testing.TB, name string) []string {
	content, err := os.ReadFile(filepath.Join(corpusRoot, name))
	if err != nil {
		t.Fatal(err)
	}
	var cases []string
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && !strings.HasPrefix(line, "##") {
			cases = append(cases, line)
		}
	}
	return cases
}

// share returns the percentage of all draws for which wrong has something to say, and logs each such case.
func share(t *testing.T, cases []string, wrong func(text string) string) float64 {
	total := 0
	for _, template := range cases {
		count, example := 0, ""
		for seed := range uint64(draws) {
			if complaint := wrong(fill(template, seed)); complaint != "" {
				count, example = count+1, complaint
			}
		}
		if total += count; count > 0 {
			t.Logf("%d of %d: %s\n\t%q", count, draws, template, example)
		}
	}
	return 100 * float64(total) / float64(draws*len(cases))
}

// survivor returns eight characters of a secret that are still in the text, and were nowhere else in it.
func survivor(secret, surroundings, redacted string) string {
	size := min(len(secret), 8)
	for i := 0; i+size <= len(secret); i++ {
		if part := secret[i : i+size]; strings.Contains(redacted, part) && !strings.Contains(surroundings, part) {
			return part
		}
	}
	return ""
}

// score prints and returns the percentages of a corpus's secrets that are caught, and of its look-alikes that are flagged.
func score(t *testing.T, folder string) (caught, flagged float64) {
	r := newRedactor(t, Options{})
	secrets, lookAlikes := corpus(t, filepath.Join(folder, "secrets.txt")), corpus(t, filepath.Join(folder, "lookalikes.txt"))
	if len(secrets) < 60 || len(lookAlikes) < 100 {
		t.Errorf("%d secrets and %d look-alikes are too few to judge by, want 60 and 100", len(secrets), len(lookAlikes))
	}
	caught = 100 - share(t, secrets, func(text string) string {
		before, rest, _ := strings.Cut(text, "«")
		secret, after, _ := strings.Cut(rest, "»")
		if secret == "" {
			t.Fatalf("no secret is marked in %q", text)
		}
		redacted := redactText(t, r, before+secret+after)
		if part := survivor(secret, before+after, redacted); part != "" {
			return fmt.Sprintf("%s is left in %s", part, redacted)
		}
		return ""
	})
	flagged = share(t, lookAlikes, func(text string) string {
		if redacted := redactText(t, r, text); redacted != text {
			return redacted
		}
		return ""
	})
	t.Logf("caught %.1f%% of %d secrets, flagged %.1f%% of %d look-alikes", caught, len(secrets), flagged, len(lookAlikes))
	return caught, flagged
}

func TestCorpus(t *testing.T) {
	if caught, flagged := score(t, "."); caught < 95 || flagged > 2 {
		t.Error("want at least 95% caught, and at most 2% flagged")
	}
}

// TestCorpusWrittenBlind scores each folder inside the tuning corpus. No rule may be fitted to their cases.
func TestCorpusWrittenBlind(t *testing.T) {
	entries, err := os.ReadDir(corpusRoot)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		t.Run(entry.Name(), func(t *testing.T) {
			if caught, flagged := score(t, entry.Name()); caught < 90 || flagged > 3 {
				t.Error("want at least 90% caught, and at most 3% flagged")
			}
		})
	}
}
