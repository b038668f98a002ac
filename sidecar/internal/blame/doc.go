// Package blame decides which turn wrote which line. Its rules are pure functions: it reads and stores nothing.
//
// Compare finds what a commit, or the working tree, changed in one file. Explain gives those lines to the edits that
// made them, and Follow traces the rest to lines that were only moved, formatted or changed a little. Walk takes the
// lines of a file back through its history, to the commit in which each one landed. A Record carries the
// result to a reviewer, and Removals says what the edits took out.
package blame
