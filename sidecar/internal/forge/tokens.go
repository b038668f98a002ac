package forge

import (
	"context"
	"iter"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"backstory/protocol"
	"backstory/sidecar/internal/lists"
)

var (
	githubVariables     = []string{"GH_TOKEN", "GITHUB_TOKEN"}
	enterpriseVariables = []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	gitlabVariables     = []string{"GITLAB_TOKEN"}
	giteaVariables      = []string{"GITEA_TOKEN"}
	allTokenVariables   = slices.Concat(githubVariables, enterpriseVariables, gitlabVariables, giteaVariables)
)

// tokenSource is how the environment gives a token to one host.
type tokenSource struct {
	hostVariable string
	variables    []string
}

func (h host) tokenSource() tokenSource {
	switch {
	case h.kind == protocol.ForgeGitLab:
		return tokenSource{"GITLAB_HOST", gitlabVariables}
	case h.kind == protocol.ForgeGitea:
		return tokenSource{"GITEA_HOST", giteaVariables}
	case h.name == githubCom:
		return tokenSource{"GH_HOST", githubVariables}
	case h.isTenant():
		return tokenSource{"GH_HOST", slices.Concat(githubVariables, enterpriseVariables)}
	default:
		return tokenSource{"GH_HOST", enterpriseVariables}
	}
}

// ownsVariables reports whether the tokens in the environment were given for this host, and not for another that
// reads the same variables.
func (h host) ownsVariables(getenv func(string) string) bool {
	named := parseHost(h.kind, getenv(h.tokenSource().hostVariable))
	switch h.name {
	case githubCom:
		return !named.isTenant()
	case gitlabCom:
		return strings.TrimSpace(getenv("GITLAB_HOST")) == "" || named.name == gitlabCom
	default:
		return named.name == h.name
	}
}

// tokens gives a host's tokens, best first and each once. gh is run only if the others did not do.
func (c *Client) tokens(ctx context.Context, h host) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{"": true}
		offer := func(token string) bool {
			token = strings.TrimSpace(token)
			isNew := !seen[token]
			seen[token] = true
			return !isNew || yield(token)
		}
		tokens := c.savedTokens(ctx, h)
		if h.ownsVariables(c.options.Getenv) {
			tokens = slices.Concat(tokens, c.values(h.tokenSource().variables))
		}
		for _, token := range tokens {
			if !offer(token) {
				return
			}
		}
		if h.kind == protocol.ForgeGitHub && c.options.GhToken != nil {
			offer(c.options.GhToken(ctx, h.name))
		}
	}
}

// Secrets lists the tokens in the environment and in the editor, so that they can be redacted.
func (c *Client) Secrets(ctx context.Context) []string {
	secrets := c.values(allTokenVariables)
	for _, h := range c.hosts {
		secrets = append(secrets, c.savedTokens(ctx, h)...)
	}
	return secrets
}

func (c *Client) savedTokens(ctx context.Context, h host) []string {
	if c.options.SavedTokens == nil {
		return nil
	}
	return c.options.SavedTokens(ctx, h.name)
}

func (c *Client) values(variables []string) []string {
	return lists.Without(lists.Map(variables, func(variable string) string { return strings.TrimSpace(c.options.Getenv(variable)) }), []string{""})
}

const ghTimeout = 10 * time.Second

// GhToken asks the gh program for its login to a host. It returns "" if there is none.
func GhToken(ctx context.Context, program, host string) string {
	ctx, cancel := context.WithTimeout(ctx, ghTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, "auth", "token", "--hostname", host)
	// gh would print a token from the environment, whichever host it was given for.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(allTokenVariables, strings.ToUpper(name))
	})
	command.Env = append(command.Env, "GH_NO_UPDATE_NOTIFIER=1", "GH_TELEMETRY=false", "GH_PROMPT_DISABLED=1")
	command.WaitDelay = time.Second
	output, err := command.Output()
	if words := strings.Fields(string(output)); err == nil && len(words) == 1 {
		return words[0]
	}
	return ""
}
