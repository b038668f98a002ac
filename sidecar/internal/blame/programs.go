package blame

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// hasFlag looks for any of some letters among the short flags, or for a long one.
func hasFlag(flags []string, letters, long string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return name == long || !strings.HasPrefix(flag, "--") && strings.ContainsAny(flag, letters)
	})
}

func echoed(flags, operands []string) *string {
	if slices.ContainsFunc(flags, func(flag string) bool { return strings.Trim(flag[1:], "neE") != "" }) {
		return nil
	}
	format := "%s\n"
	if hasFlag(flags, "e", "") {
		format = "%b\n"
	}
	return printed(format, []string{strings.Join(operands, " ")})
}

// printed uses the format again for as long as there are arguments, as printf does.
func printed(format string, arguments []string) *string {
	var output strings.Builder
	for {
		text, used, err := expand.Format(new(expand.Config), format, arguments)
		if err != nil {
			return nil
		}
		output.WriteString(text)
		if arguments = arguments[used:]; used == 0 || len(arguments) == 0 {
			return new(output.String())
		}
	}
}

// A substitution of sed's is read if its pattern is plain text. A bare dot is taken to mean itself.
var (
	substitution     = regexp.MustCompile(`^\d*s([/|#,:@!])(.+)$`)
	plainPattern     = regexp.MustCompile(`^(?:[^\\*^$\[+?]|\\[.\x00])+$`)
	plainReplacement = regexp.MustCompile(`^(?:[^\\&]|\\[.\x00])+$`)
)

func (s *script) substitute(operands []string) {
	var diffs, names []string
	for _, operand := range operands {
		if found := substitution.FindStringSubmatch(operand); found == nil || strings.Count(operand, found[1]) < 3 {
			names = append(names, operand)
		} else if diff, plain := substitutionDiff(found[1], found[2]); plain {
			diffs = append(diffs, diff)
		}
	}
	for _, name := range names {
		for _, diff := range diffs {
			s.add(name, diff)
		}
	}
}

func substitutionDiff(delimiter, rest string) (diff string, plain bool) {
	parts := strings.Split(strings.ReplaceAll(rest, `\`+delimiter, "\\\x00"), delimiter)
	if len(parts) != 3 || !plainPattern.MatchString(parts[0]) || !plainReplacement.MatchString(parts[1]) || strings.Trim(parts[2], "g") != "" {
		return "", false
	}
	return strings.NewReplacer(`\`, "", "\x00", delimiter).Replace(everywhereMark + "@@ -1 +1 @@\n-" + parts[0] + "\n+" + parts[1] + "\n"), true
}
