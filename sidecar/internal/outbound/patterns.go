package outbound

import (
	"backstory/protocol"
	"backstory/sidecar/internal/chat"
	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/redact"
)

// NewPatterns are those that a change adds, as they are saved.
func NewPatterns(params protocol.SetPrivacyParams) ([]string, error) {
	patterns := lists.Map(params.AddPatterns, redact.Visible)
	for _, text := range params.AddTexts {
		pattern := redact.PatternOf(text)
		if pattern == "" {
			return nil, protocol.NewProblem(protocol.ProblemInvalid, "that text is blank or hidden already; select the words to hide")
		}
		patterns = append(patterns, pattern)
	}
	for _, pattern := range patterns {
		if err := redact.CheckPattern(pattern); err != nil {
			return nil, protocol.NewProblem(protocol.ProblemInvalid, "%v", err)
		}
	}
	return patterns, nil
}

// CountMatches counts the places in a chat and its subagents that one pattern hides.
func (g *Gate) CountMatches(pattern string, family chat.Family) (int, error) {
	redactor, err := redact.New(redact.Options{Patterns: []string{pattern}, Home: g.Home, Roots: family.Roots()})
	if err != nil {
		return 0, err
	}
	return redactor.CountMatches(family), nil
}
