package redact

import (
	"slices"
	"strings"
)

// tables reads Markdown, CSV, and the columns that programs print.
type tables struct {
	text string
	// header is the last header that was read, and end is where its rows stop. No row is taken for a header again.
	header, end int
}

var cellMargins = classOf(blankChars + quoteChars + "\r*")

// under finds the values in a label's column, and in the cell after it.
func (t *tables) under(l label) []span {
	if l.secrecy < tokenName {
		return nil
	}
	text := t.text
	line := lineAround(text, l.span, phraseReach)
	separator := separatorOf(line.trimmed(text, blanks).of(text))
	if separator == "" {
		return nil
	}
	header := cellsOf(text, line, separator)
	column := slices.IndexFunc(header, func(cell span) bool { return cell.start <= l.start && l.end <= cell.end })
	if column < 0 || !isHeading(header[column].of(text)) || !l.foreign && header[column].end != l.end {
		return nil
	}
	var found []span
	if column+1 < len(header) && (separator != "," || len(header) == 2) && separator != ";" && t.holds(l, header[column+1], unusual) {
		found = append(found, header[column+1])
	}
	if line.start != t.header && line.start < t.end || slices.ContainsFunc(header, func(cell span) bool { return !isHeading(cell.of(text)) }) {
		return found
	}
	if separator == "  " && strings.HasPrefix(line.of(text), "\t") {
		return found // The fields of a type.
	}
	if next, _ := lineAfter(text, line.end); column == 0 && header[0].length() == l.length() && strings.Contains(l.of(text), "_") &&
		alnums.any(next.of(text)) {
		return found // The first of a list of settings.
	}
	t.header = line.start
	for row, ok := lineAfter(text, line.end); ok && row.length() > 0; row, ok = lineAfter(text, row.end) {
		if t.end = row.end; !alnums.any(row.of(text)) {
			continue
		}
		cells := cellsOf(text, row, separator)
		if len(cells) != len(header) {
			t.end = row.start
			break
		}
		if t.holds(l, cells[column], unusual) || column > 0 && t.holds(l, cells[column], odd) {
			found = append(found, cells[column])
		}
	}
	return found
}

func (t *tables) holds(l label, cell span, least look) bool {
	value, secrecy := cell.of(t.text), l.secrecy
	if name := lowerASCII(l.of(t.text)); name == "secret" || name == "pass" {
		secrecy = tokenName
	}
	return !strings.Contains(value, " ") && !isPair(value) && !isExpression(value) && secrecy.admits(value, least)
}

func separatorOf(line string) string {
	for _, separator := range []string{"|", "│", "\t", ",", ";", "  "} {
		if strings.Contains(line, separator) && (separator != "," || !strings.Contains(line, ", ") && !strings.HasSuffix(line, ",")) {
			return separator
		}
	}
	return ""
}

func cellsOf(text string, line span, separator string) []span {
	var cells []span
	start := line.start
	for part := range strings.SplitSeq(line.of(text), separator) {
		if cell := (span{start, start + len(part)}).trimmed(text, cellMargins); cell.length() > 0 || separator != "  " {
			cells = append(cells, cell)
		}
		start += len(part) + len(separator)
	}
	return cells
}

func isHeading(cell string) bool {
	return strings.Count(cell, " ") <= 3 && !strings.ContainsAny(cell, "={}[]:;,")
}
