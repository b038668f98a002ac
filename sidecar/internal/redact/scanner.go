package redact

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/betterleaks/betterleaks/config"
	"github.com/betterleaks/betterleaks/detect"
	"github.com/betterleaks/betterleaks/logging"
)

// scanner knows the token formats of several hundred services. Its rules are the ones built into betterleaks:
// no file, environment variable or comment can switch one off.
type scanner struct{ detector *detect.Detector }

// loadScanner is lazy because most commands redact nothing. It keeps Go's regexp engine: the RE2 one runs in
// WebAssembly, whose start-up and memory cost more than it saves on the few lines that reach the scanner.
var loadScanner = sync.OnceValues(newScanner)

func newScanner() (*scanner, error) {
	logging.Logger = logging.Logger.Output(io.Discard)
	rules, err := config.Default()
	if err != nil {
		return nil, fmt.Errorf("the secret scanner's rules did not load, so nothing was sent: %w", err)
	}
	// The global filter drops any token that happens to contain "false".
	rules.Filter = ""
	for id, rule := range rules.Rules {
		// Validation would send each secret to its service.
		rule.ValidateExpr = ""
		switch id {
		case "aws-access-token":
			// By default a key id counts only next to its secret.
			rule.Components = nil
		case "generic-api-key", "generic-password", "generic-credential-uri", "curl-auth-user", "curl-auth-header", "private-key":
			// These need a file's name to tell code from credentials, or more text than a window. This package has its own.
			rule.SkipReport = true
		}
		rules.Rules[id] = rule
	}
	detector := detect.NewDetectorContext(context.Background(), rules, detect.ValidationOptions{})
	detector.IgnoreGitleaksAllow = true
	return &scanner{detector}, nil
}

func (s *scanner) secrets(text string) []string {
	var secrets []string
	for _, finding := range s.detector.DetectString(text) {
		if secret := finding.Secret; secret != "" && isVaried(secret) && !isReference(secret) {
			secrets = append(secrets, secret)
		}
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

const (
	// Rules look this far from a token for the name of its service.
	scanReach = 120
	// The scanner copies the line for each match, so one long line would cost the square of its length.
	maxScanWindow = 8192
	scanOverlap   = 2048
)

// scan gives the scanner only the surroundings of what could be a token, which is a small part of most text.
func (s *search) scan(text string) []span {
	var found []span
	for _, window := range scanWindows(text) {
		part := window.of(text)
		secrets, ok := s.scanned[part]
		if !ok {
			secrets = s.scanner.secrets(part)
			s.scanned[part] = secrets
		}
		for _, secret := range secrets {
			for at := range occurrences(part, secret) {
				found = append(found, at.shift(window.start))
			}
		}
	}
	return found
}

func scanWindows(text string) []span {
	var windows []span
	for run := range runs(text, tokenBytes, 12) {
		if !couldBeToken(run.of(text)) {
			continue
		}
		windows = append(windows, span{max(0, run.start-scanReach), lineAround(text, run, scanReach).end})
	}
	var bounded []span
	for _, window := range merge(windows) {
		for ; window.length() > maxScanWindow; window.start += maxScanWindow - scanOverlap {
			bounded = append(bounded, span{window.start, window.start + maxScanWindow})
		}
		bounded = append(bounded, window)
	}
	return bounded
}

// couldBeToken rules out names and paths that are made of words.
func couldBeToken(run string) bool {
	if digits.any(run) {
		return true
	}
	for word := range runs(run, letters, 14) {
		if naturalness(word.of(run)) < 0.75 {
			return true
		}
	}
	return false
}
