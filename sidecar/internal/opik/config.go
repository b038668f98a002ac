// Package opik turns chats into Opik traces, and delivers each turn exactly once.
//
// A chat is a thread, a turn a trace and a step a span. All text comes in as an outbound.Chat or an outbound.Text.
package opik

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/ini.v1"

	"backstory/protocol"
)

const (
	defaultWorkspace = "default"
	defaultProject   = "cursor"
)

// Config is a destination and the key that opens it.
type Config struct {
	// URL is the API's address, without a trailing slash.
	URL       string
	Workspace string
	Project   string
	// Configured is false when the user gave neither a URL nor a key.
	Configured bool

	key string
	// withheldFor is the host of a key that was found, and left out because URL is elsewhere.
	withheldFor string
}

// Sources are the places that a Config is read from, strongest first.
type Sources struct {
	// Explicit and Key come from the editor or a flag.
	Explicit protocol.OpikSettings
	Key      string
	// SavedKeys gives the keys that the editor holds for a host. It may be nil.
	SavedKeys func(host string) []string
	Getenv    func(string) string
	Home      string
}

// layer is what one source says.
type layer struct{ url, key, workspace, project string }

// Resolve reads each field from the strongest source that has it, as Opik's SDKs do.
// Unlike them, it does not carry a key over to a host that the key was not given for.
func Resolve(s Sources) (Config, error) {
	file, err := s.file()
	if err != nil {
		return Config{}, err
	}
	env := s.environment()
	explicit := trimmed(s.Explicit.URL, s.Key, s.Explicit.Workspace, s.Explicit.Project)

	given := cmp.Or(explicit.url, env.url, file.url)
	ambient := cmp.Or(env.url, file.url, keyURL(cmp.Or(env.key, file.key)), cloudURL)
	where, err := parseAddress(cmp.Or(given, keyURL(explicit.key), ambient))
	if err != nil {
		return Config{}, err
	}
	c := Config{URL: where.api, Project: cmp.Or(explicit.project, env.project, file.project, defaultProject)}
	c.Workspace = cmp.Or(explicit.workspace, where.workspace)
	if hostOf(ambient) == c.Host() {
		c.Workspace = cmp.Or(explicit.workspace, env.workspace, file.workspace, where.workspace)
	}
	c.Workspace = cmp.Or(c.Workspace, defaultWorkspace)

	c.key = cmp.Or(explicit.key, s.savedKey(c.Host()))
	c.offerKey(env.key, ambient)
	c.offerKey(file.key, cmp.Or(file.url, env.url, keyURL(file.key), cloudURL))
	c.Configured = given != "" || c.key != ""
	return c, c.checkHeaders()
}

// Keys returns every key in the sources, used or not, for the redactor to hide.
func (s Sources) Keys() []string {
	// Bad settings hold no key that we could send.
	file, _ := s.file()
	config, _ := Resolve(s)
	var keys []string
	for _, key := range slices.Compact([]string{config.key, s.environment().key, file.key}) {
		if secret, _, _ := strings.Cut(key, "*"); secret != "" {
			keys = append(keys, key, secret)
		}
	}
	return keys
}

func (c *Config) offerKey(key, givenFor string) {
	switch {
	case key == "" || c.key != "":
	case hostOf(givenFor) == c.Host():
		c.key, c.withheldFor = key, ""
	default:
		c.withheldFor = hostOf(givenFor)
	}
}

func (c Config) checkHeaders() error {
	unprintable := func(r rune) bool { return r < ' ' || r == 0x7f }
	if strings.ContainsFunc(c.key, unprintable) {
		return protocol.NewProblem(protocol.ProblemOpikKey, "The Opik API key holds a line break or a control character. Copy it again from Opik.")
	}
	if strings.ContainsFunc(c.Workspace, unprintable) {
		return protocol.NewProblem(protocol.ProblemInvalid, "The Opik workspace %q holds a control character. Correct its name.", c.Workspace)
	}
	return nil
}

// Host is the server's name and port, under which its key is saved.
func (c Config) Host() string { return hostOf(c.URL) }

// Cloud reports whether the server is Opik Cloud.
func (c Config) Cloud() bool { return c.URL == cloudURL }

// Server names the server and workspace, which share one rate limit.
func (c Config) Server() string { return c.URL + " " + strings.ToLower(c.Workspace) }

// Destination names the server, workspace and project. Opik matches a project's name ignoring case.
func (c Config) Destination() string { return c.Server() + " " + strings.ToLower(c.Project) }

// ParseDestination is the reverse of Destination, less the case of the names.
func ParseDestination(destination string) protocol.OpikSettings {
	url, rest, _ := strings.Cut(destination, " ")
	workspace, project, _ := strings.Cut(rest, " ")
	return protocol.OpikSettings{URL: url, Workspace: workspace, Project: project}
}

// Settings names the destination.
func (c Config) Settings() protocol.OpikSettings {
	return protocol.OpikSettings{URL: c.URL, Workspace: c.Workspace, Project: c.Project}
}

// Connection describes the destination without its key.
func (c Config) Connection() protocol.OpikConnection {
	return protocol.OpikConnection{
		Configured: c.Configured, URL: c.URL, Host: c.Host(), Workspace: c.Workspace, Project: c.Project,
		Cloud: c.Cloud(), HasKey: c.key != "",
	}
}

// String keeps the key out of anything that prints a Config.
func (c Config) String() string { return c.Destination() }

func (s Sources) savedKey(host string) string {
	if s.SavedKeys == nil {
		return ""
	}
	return strings.TrimSpace(cmp.Or(s.SavedKeys(host)...))
}

func (s Sources) environment() layer {
	return trimmed(s.Getenv("OPIK_URL_OVERRIDE"), s.Getenv("OPIK_API_KEY"), s.Getenv("OPIK_WORKSPACE"), s.Getenv("OPIK_PROJECT_NAME"))
}

func (s Sources) file() (layer, error) {
	path := cmp.Or(s.Getenv("OPIK_CONFIG_PATH"), "~/.opik.config")
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		path = filepath.Join(s.Home, rest)
	}
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return layer{}, nil
	}
	if err != nil {
		return layer{}, protocol.NewProblem(protocol.ProblemInvalid, "Opik's settings cannot be read (%v). Repair or remove that file.", err)
	}
	parsed, err := ini.LoadSources(ini.LoadOptions{InsensitiveKeys: true, IgnoreInlineComment: true, IgnoreContinuation: true, SkipUnrecognizableLines: true}, text)
	if err != nil {
		// The parser's own message quotes the line, which may be the key.
		return layer{}, protocol.NewProblem(protocol.ProblemInvalid, "%s is not a valid INI file. Repair or remove it.", path)
	}
	value := func(name string) string { return parsed.Section("opik").Key(name).Value() }
	return trimmed(value("url_override"), value("api_key"), value("workspace"), value("project_name")), nil
}

func trimmed(url, key, workspace, project string) layer {
	return layer{strings.TrimSpace(url), strings.TrimSpace(key), strings.TrimSpace(workspace), strings.TrimSpace(project)}
}

// keyURL is the API address that a key of the form <key>*<base64 JSON> carries, or "".
func keyURL(key string) string {
	_, encoded, _ := strings.Cut(key, "*")
	data, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(encoded))
	var attributes struct {
		BaseURL string `json:"baseUrl"`
	}
	if err != nil || json.Unmarshal(data, &attributes) != nil || attributes.BaseURL == "" {
		return ""
	}
	return strings.TrimRight(attributes.BaseURL, "/") + "/opik/api"
}
