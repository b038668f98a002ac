package codex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"backstory/sidecar/internal/source/internal/rawjson"
)

// spelledCall is a call whose input stands in a script.
type spelledCall struct {
	name  string
	input rawjson.Value
}

var (
	token = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`" + `|[\w$]+|=>|&&|\|\||\S`)
	// branching are the tokens after which a call may run any number of times, or fail unseen.
	branching = regexp.MustCompile(`^(?:if|for|while|do|switch|try|catch|function|return|throw|exit|=>|&&|\|\||\?)$`)
	number    = regexp.MustCompile(`^(?:\d+|true|false|null)$`)
)

// callsInScript finds the commands and patches that a script is sure to try. Nothing is run, and nothing is guessed.
// Plain means that it calls no tool besides.
func callsInScript(code string) (calls []spelledCall, plain bool) {
	tokens := slices.DeleteFunc(token.FindAllString(code, -1), func(text string) bool {
		return strings.HasPrefix(text, "//") || strings.HasPrefix(text, "/*")
	})
	plain = true
	for i, text := range tokens {
		if branching.MatchString(text) {
			return calls, false
		}
		if text != "tools" {
			plain = plain && text != "allSettled"
			continue
		}
		if call, ok := callAt(tokens[i+1:]); ok {
			calls = append(calls, call)
		} else {
			plain = false
		}
	}
	return calls, plain
}

// callAt reads `.name(input)`, where the input is a string, or an object of strings and numbers.
func callAt(tokens []string) (call spelledCall, ok bool) {
	if len(tokens) < 5 || tokens[0] != "." || tokens[2] != "(" || tokens[1] != toolCommand && tokens[1] != toolPatch && tokens[1] != "shell_command" {
		return call, false
	}
	call.name, tokens = strings.Clone(tokens[1]), tokens[3:]
	if call.input = literalOf(tokens[0]); call.input.IsString() {
		return call, tokens[1] == ")"
	}
	var fields []string
	for ok = tokens[0] == "{"; ok && len(tokens) >= 5 && tokens[1] != "}"; tokens = tokens[4:] {
		name, value := cmp.Or(literalOf(tokens[1]), rawjson.Quote(tokens[1])), literalOf(tokens[3])
		ok = name.IsString() && tokens[2] == ":" && value != "" && (tokens[4] == "," || tokens[4] == "}")
		if fields = append(fields, string(name+":"+value)); tokens[4] == "}" {
			break
		}
	}
	call.input = rawjson.Value("{" + strings.Join(fields, ",") + "}")
	return call, ok && len(fields) > 0
}

var foreignEscapes = strings.NewReplacer(`\\`, `\\`, `\"`, `\"`, `\'`, "'", "\\`", "`", `\$`, "$", "\\\n", "", `"`, `\"`, "\n", `\n`, "\t", `\t`, "\r", `\r`)

// literalOf gives a token as JSON, or nothing if its value is only known when the script runs.
func literalOf(text string) rawjson.Value {
	switch {
	case number.MatchString(text):
		return rawjson.Value(text)
	case len(text) < 2 || !strings.Contains("\"'`", text[:1]) || text[0] == '`' && strings.Contains(text, "${"):
		return ""
	default:
		return rawjson.Value(`"` + foreignEscapes.Replace(text[1:len(text)-1]) + `"`)
	}
}
