package redact

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEnvSecrets(t *testing.T) {
	for content, want := range map[string][]string{
		"PAYMENTS_PASSWORD=mauve-walrus\nNODE_ENV=development\nPORT=3000":     {"mauve-walrus"},
		"\ufeffexport API_TOKEN = 'one two'\r\nDB_PASS=\"th\\\"ree\" # c\r\n": {"one two", `th"ree`, `th\"ree`},
		"\xff\xfeP\x00W\x00=\x00p\x00l\x00u\x00m\x00":                         {"plum"},
		"SECRET=lanternfish#7 # old\n# OLD_SECRET=thistledown":                {"lanternfish", "lanternfish#7", "thistledown"},
		"SIGNING_KEY=\"first\nsecond\"\nNEXT=plain":                           {"first\nsecond"},
		"A_SECRET=\"unclosed\nnonsense\nB_SECRET=\"closed\"":                  {"closed", "unclosed"},
		"DATABASE_URL=postgres://app:s3cr%40t@db/app":                         {"s3cr%40t", "s3cr@t"},
		"stripeKey: oak-meadow\nTOKEN_GITHUB=birch-stone":                     {"birch-stone", "oak-meadow"},
		"PAYMENTS_PASSWORD=sample-walrus-here\nDB_PASSWORD=a.b.walrus":        {"a.b.walrus", "sample-walrus-here"},
		"ADMIN_PASSWORD=/x9.plum\nDB_PASSWORD=$ecretPlum\nPIN=493817":         {"$ecretPlum", "/x9.plum", "493817"},
		"DB_PASSWORD=postgres\nAPI_KEY=\nTOKEN=${OTHER}\nAUTH=true":           nil,
		"KEY_FILE=./dev.pem\nTOKEN_TTL=3600\nAUTH_PROVIDER=github":            nil,
		"API_KEY=your-key-here\nAUTH_URL=https://example.com\nAUTHOR=Ann Ng":  nil,
		"PUBLIC_KEY=abcdefgh\nKEYBOARD=dvorak\nMONKEY=capuchin":               nil,
	} {
		if diff := cmp.Diff(want, EnvSecrets(content)); diff != "" {
			t.Errorf("%q:\n%s", content, diff)
		}
	}
}

func TestIsEnvFile(t *testing.T) {
	for name, want := range map[string]bool{".env": true, ".env.local": true, "prod.env": true, ".envrc": true, "env.go": false, ".environment": false} {
		if IsEnvFile(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
