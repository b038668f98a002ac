// Package protocol holds the wire types and method names of Backstory's JSON output and JSON-RPC interface.
// The extension's TypeScript types are generated from it.
//
// Unknown is null, never a zero or a guess. An empty list is []. Times are RFC 3339. A folder is a path or a URI.
package protocol

// Request is a method that takes P and answers with R.
type Request[P, R any] string

// Notification is a method that takes P and gets no answer.
type Notification[P any] string

// None is the empty object, for a method with no params or no result.
type None struct{}

// MaxMessageBytes is the size of the largest JSON-RPC message that either side sends or accepts.
const MaxMessageBytes = 16 << 20

// Known points to value, or is nil for the zero value, which the model uses for unknown.
func Known[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
