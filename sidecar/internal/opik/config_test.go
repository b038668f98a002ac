package opik

import (
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"backstory/protocol"
)

func sources(t *testing.T, env map[string]string, file string) Sources {
	home := t.TempDir()
	if file != "" {
		check(t, os.WriteFile(filepath.Join(home, ".opik.config"), []byte(file), 0o600))
	}
	return Sources{Home: home, Getenv: func(name string) string { return env[name] }}
}

func TestPastedURLs(t *testing.T) {
	for pasted, want := range map[string]address{
		"http://localhost:5173":                                    {"http://localhost:5173/api", ""},
		"http://localhost:5173/":                                   {"http://localhost:5173/api", ""},
		"http://localhost:5173/api/":                               {"http://localhost:5173/api", ""},
		"localhost:5173/api":                                       {"http://localhost:5173/api", ""},
		"[::1]:5173":                                               {"http://[::1]:5173/api", ""},
		"http://localhost:5173/api/v1/private/traces":              {"http://localhost:5173/api", ""},
		"http://localhost:5173/default/projects/1/logs?a=b#c":      {"http://localhost:5173/api", "default"},
		"HTTPS://Opik.Example:443/tools/opik//":                    {"https://opik.example/tools/opik/api", ""},
		"opik.example/api/opik/api":                                {"https://opik.example/api/opik/api", ""},
		"comet.com":                                                {cloudURL, ""},
		"http://www.comet.com/opik/":                               {cloudURL, ""},
		"https://www.comet.com/opik/api/":                          {cloudURL, ""},
		"https://www.comet.com/opik/acme":                          {cloudURL, "acme"},
		"https://www.comet.com/opik/acme/projects/1/logs?thread=2": {cloudURL, "acme"},
	} {
		got, err := parseAddress(pasted)
		if err != nil || got != want {
			t.Errorf("%s: got %v, %v; want %v", pasted, got, err, want)
		}
		if again, _ := parseAddress(got.api); again.api != got.api {
			t.Errorf("%s: the saved form %s is read as %s", pasted, got.api, again.api)
		}
	}
	for _, pasted := range []string{"ftp://opik.example", "http://", "hunter 2", "https://me:hunter2@opik.example"} {
		if _, err := parseAddress(pasted); err == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s: got %v, want an error that does not quote it", pasted, err)
		}
	}
}

func TestResolve(t *testing.T) {
	carrier := "abc*" + base64.StdEncoding.EncodeToString([]byte(`{"baseUrl":"https://own.example/"}`))
	const full = "[opik]\nurl_override = https://file.example/api/\napi_key = file#key\nworkspace = filespace\nproject_name = File Project\n"
	type env = map[string]string
	for name, c := range map[string]struct {
		env      env
		file     string
		explicit protocol.OpikSettings
		saved    env
		want     string
	}{
		"nothing":       {want: "false " + cloudURL + "|default|cursor|"},
		"a key alone":   {env: env{"OPIK_API_KEY": " k\n"}, want: "true " + cloudURL + "|default|cursor|k"},
		"a URL alone":   {env: env{"OPIK_URL_OVERRIDE": "localhost:5173"}, want: "true http://localhost:5173/api|default|cursor|"},
		"the file":      {file: full, want: "true https://file.example/api|filespace|File Project|file#key"},
		"BOM and CRLF":  {file: "\ufeff" + strings.ReplaceAll(full, "\n", "\r\n"), want: "true https://file.example/api|filespace|File Project|file#key"},
		"other section": {file: "[comet]\napi_key = k\n", want: "false " + cloudURL + "|default|cursor|"},
		"field by field": {
			file: full, env: env{"OPIK_WORKSPACE": "envspace", "OPIK_API_KEY": "envkey", "OPIK_PROJECT_NAME": "env"},
			explicit: protocol.OpikSettings{Project: "flag"}, want: "true https://file.example/api|envspace|flag|envkey",
		},
		"a key with a base URL": {env: env{"OPIK_API_KEY": carrier}, want: "true https://own.example/opik/api|default|cursor|" + carrier},
		"a file with only a key": {
			file: "[opik]\napi_key = k\n", env: env{"OPIK_URL_OVERRIDE": "env.example"}, want: "true https://env.example/api|default|cursor|k",
		},
		"the file's key stays with the file's host": {
			file: full, env: env{"OPIK_URL_OVERRIDE": "env.example"}, want: "true https://env.example/api|filespace|File Project|",
		},
		"a Cloud key and workspace stay with Cloud": {
			env:      env{"OPIK_API_KEY": "k", "OPIK_WORKSPACE": "acme"},
			explicit: protocol.OpikSettings{URL: "editor.example"}, want: "true https://editor.example/api|default|cursor|",
		},
		"the editor names the file's host": {
			file: full, explicit: protocol.OpikSettings{URL: "https://FILE.example"}, want: "true https://file.example/api|filespace|File Project|file#key",
		},
		"the editor's key comes first": {
			env: env{"OPIK_API_KEY": "k"}, saved: env{"www.comet.com": "saved", "other.example": "no"}, want: "true " + cloudURL + "|default|cursor|saved",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := sources(t, c.env, c.file)
			s.Explicit, s.SavedKeys = c.explicit, func(host string) []string { return []string{c.saved[host]} }
			got, err := Resolve(s)
			check(t, err)
			equal(t, c.want, fmt.Sprintf("%t %s|%s|%s|%s", got.Configured, got.URL, got.Workspace, got.Project, got.key))
		})
	}
}

func TestConfigPathMovesTheFile(t *testing.T) {
	moved := filepath.Join(t.TempDir(), "opik.ini")
	check(t, os.WriteFile(moved, []byte("[opik]\napi_key = moved*e30\n"), 0o600))
	s := sources(t, map[string]string{"OPIK_CONFIG_PATH": moved}, "[opik]\napi_key = home\n")
	equal(t, []string{"moved*e30", "moved"}, s.Keys()[:2])
}

func TestBadSettingsNeverShowTheKey(t *testing.T) {
	for _, s := range []Sources{
		sources(t, nil, "[opik hunter2\n"),
		sources(t, map[string]string{"OPIK_API_KEY": "hunter2\nmore"}, ""),
	} {
		config, err := Resolve(s)
		if err == nil || strings.Contains(fmt.Sprintf("%v %+v", err, config), "hunter2") {
			t.Errorf("got %v and %v", config, err)
		}
	}
}

func TestThreadAddressOnCloud(t *testing.T) {
	equal(t, "https://www.comet.com/opik/acme/projects/p1/traces?tab=logs&logsType=threads&type=threads&thread=a%26b&time_range=alltime",
		Config{URL: cloudURL}.projectPage("acme", "p1").Thread("a&b"))
}
