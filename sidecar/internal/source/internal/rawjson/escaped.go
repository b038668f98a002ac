package rawjson

import "strings"

// Escaped is the inside of a string that lies in JSON that lies in a string, and so is escaped twice.
type Escaped string

// Span is where the inside of an Escaped lies in the value that holds it. The zero Span is unknown.
type Span struct{ start, end int }

// skipHolder is skipValue that also finds the longest stretch without a quote in the JSON that a string holds.
func skipHolder(text string, open int) (end int, bulk Span, err error) {
	if !strings.HasPrefix(text[open:], `"{`) {
		end, err = skipValue(text, open, 2)
		return end, bulk, err
	}
	text = text[open:]
	for i, start := 1, 0; ; i++ {
		quote := strings.IndexByte(text[i:], '"')
		if quote < 0 {
			return 0, bulk, ErrMalformed
		}
		i += quote
		switch backslashesBefore(text, i) % 4 {
		case 0, 2:
			return open + i + 1, bulk, nil
		case 1:
			if i-1-start > bulk.end-bulk.start {
				bulk = Span{start, i - 1}
			}
			start = i + 1
		}
	}
}

// Lift takes a string field out of the object that the string v holds, without decoding it.
// Rest is the decoded object, with that field empty.
func (v Value) Lift(name string, bulk Span) (field Escaped, rest Value, ok bool) {
	text, label := string(v), `\"`+name+`\":`
	at := strings.Index(text, label)
	if !v.IsString() || at < 0 {
		return "", "", false
	}
	start := skipSpace(text, at+len(label))
	if !strings.HasPrefix(text[start:], `\"`) {
		return "", "", false
	}
	start += len(`\"`)
	end := bulk.end
	if start != bulk.start {
		end = escapedEnd(text, start)
	}
	if end < 0 {
		return "", "", false
	}
	rest = Value(text[:start] + text[end:]).Inner()
	if rest.Get(name) != `""` { // the label was that of a deeper field
		return "", "", false
	}
	return Escaped(text[start:end]), rest, true
}

// escapedEnd finds the closing \" of an escaped string. A quote inside it has 3, 7, 11... backslashes.
func escapedEnd(text string, i int) int {
	for ; ; i++ {
		quote := strings.IndexByte(text[i:], '"')
		if quote < 0 {
			return -1
		}
		if i += quote; backslashesBefore(text, i)%4 == 1 {
			return i - 1
		}
	}
}

// Text decodes all of e.
func (e Escaped) Text() string {
	once, _ := unescape(string(e))
	return decode(once)
}

// Length is near that of the decoded text: short by one for a backslash in it, and over for a \u escape.
func (e Escaped) Length() int {
	return len(e) - strings.Count(string(e), `\`)
}

// Head decodes at most the first size bytes of e.
func (e Escaped) Head(size int) string {
	return e[:e.boundary(size)].Text()
}

// Tail decodes about the last size bytes of e.
func (e Escaped) Tail(size int) string {
	return e[e.boundary(len(e)-size):].Text()
}

// boundary is a place at or just before i that splits no escape. Each run of backslashes starts one.
func (e Escaped) boundary(i int) int {
	const longestEscapeTail = len("u0000")
	i = min(max(i, 0), len(e))
	from := max(i-longestEscapeTail, 0)
	last := strings.LastIndexByte(string(e[from:i]), '\\')
	if last < 0 || i == len(e) {
		return i
	}
	return from + last - backslashesBefore(string(e), from+last)
}
