package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	t.Chdir("../..")
	want, err := generate(os.DirFS(sourceDir))
	if err != nil {
		t.Fatal(err)
	}
	got, err := os.ReadFile(targetFile)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, string(got)); diff != "" {
		t.Errorf("%s is stale. Run:\n\n\t%s\n\n(-want +got):\n%s", targetFile, command, diff)
	}
}

func generateFrom(declarations string) (string, error) {
	return generate(fstest.MapFS{"a.go": {Data: []byte("package p\n" + strings.ReplaceAll(declarations, "~", "`"))}})
}

func TestTranslation(t *testing.T) {
	tests := map[string]struct{ source, want string }{
		"request": {
			"// Get gets.\nconst Get Request[In, Out] = \"a/get\"",
			"interface Requests {\n  /** Get gets. */\n  'a/get': { params: In; result: Out };\n}",
		},
		"notification": {`const Ping Notification[None] = "ping"`, "interface Notifications {\n  'ping': None;\n}"},
		"constant":     {"const Limit = 1 << 10", "export const Limit = 1024;"},
		"enum":         {"type Mode string\nconst (\nA Mode = \"a\"\nB Mode = \"b\"\n)", "type Mode =\n  | 'a'\n  | 'b';"},
		"empty struct": {"type None struct{}", "type None = Record<string, never>;"},
		"embedding":    {"type A struct {\nB\nC\nN int ~json:\"n\"~\n}", "interface A extends B, C {\n  n: number;\n}"},
		"pointer":      {"type A struct { T *time.Time ~json:\"t\"~ }", "  t: string | null;"},
		"omitempty":    {"type A struct { B *bool ~json:\"b,omitempty\"~ }", "  b?: boolean;"},
		"omitzero":     {"type A struct { B B ~json:\"b,omitzero\"~ }", "  b?: B;"},
		"collections":  {"type A struct { M map[string][]*B ~json:\"m\"~ }", "  m: Record<string, (B | null)[]>;"},
		"hidden":       {"type A struct {\nb int\nC int ~json:\"-\"~\n}", "interface A {\n}"},
		"long comment": {"// One */\n//\n// Two\ntype A int", "/**\n * One *\\/\n *\n * Two\n */\nexport type A = number;"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got, err := generateFrom(test.source)
			if err != nil || !strings.Contains(got, test.want) {
				t.Errorf("got error %v and:\n%s\nwant it to hold:\n%s", err, got, test.want)
			}
		})
	}
}

func TestUntranslatableTypeIsNamed(t *testing.T) {
	_, err := generateFrom("type A struct { C chan int }")
	if want := "a.go:2:19: chan int has no TypeScript form"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}
