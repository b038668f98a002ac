package rawjson

import "iter"

// Scanner goes through one object from its start to its end, and into any part that it is asked for. Where Get and
// Members scan a deep value once for each level above it, it scans each byte once.
type Scanner struct {
	text      string
	at, depth int
	err       error
}

// Scan has read take the fields of an object, and then checks the object as Parse does.
func Scan(text string, read func(*Scanner)) error {
	s := &Scanner{text: trim(text)}
	if !s.opens('{') {
		return Walk(text, nil)
	}
	if read(s); s.at == 0 {
		s.Value()
	}
	if s.err == nil && s.at != len(s.text) {
		return ErrMalformed
	}
	return s.err
}

func (s *Scanner) opens(bracket byte) bool {
	return s.err == nil && s.at < len(s.text) && s.text[s.at] == bracket
}

// IsArray reports whether the next value is an array.
func (s *Scanner) IsArray() bool { return s.opens('[') }

// Value takes the next value.
func (s *Scanner) Value() Value {
	if s.err != nil {
		return ""
	}
	start := s.at
	if s.at, s.err = skipValue(s.text, start, s.depth); s.err != nil {
		return ""
	}
	return Value(s.text[start:s.at])
}

// Fields yields the names in the next value, if it is an object. A field that the loop does not take is stepped over.
func (s *Scanner) Fields() iter.Seq[string] {
	return func(yield func(string) bool) { s.each('{', yield) }
}

// Items is Fields for an array, whose items have no names.
func (s *Scanner) Items() iter.Seq[string] {
	return func(yield func(string) bool) { s.each('[', yield) }
}

func (s *Scanner) each(bracket byte, yield func(string) bool) {
	if !s.opens(bracket) {
		return
	}
	s.depth++
	wanted := true
	s.at, s.err = members(s.text, s.at, func(name string, start int) (int, error) {
		s.at = start
		if wanted = wanted && yield(name); s.at == start {
			s.Value()
		}
		return s.at, s.err
	})
	s.depth--
}
