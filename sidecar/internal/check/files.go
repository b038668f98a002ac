package check

import "regexp"

var (
	notCodePath = regexp.MustCompile(`(?i)(\.(md|mdx|mdc|markdown|rst|adoc|lock|sum|snap|svg)|-lock\.(json|yaml)|(^|/)(docs?/.*\.txt|readme|license|changelog|\.gitignore))$`)
	testPath    = regexp.MustCompile(`(^|/)(?i:(__)?(tests?|specs?|e2e)(__)?)/|(^|/)(test_[^/]*|conftest\.py)$|[._-](test|spec)s?\.\w+$|[a-z0-9](Test|Spec)s?\.\w+$`)
)

// IsCode is false for a file that no check speaks for, such as prose, and for one that a tool keeps, such as a lock file.
func IsCode(path string) bool { return !notCodePath.MatchString(path) }

// IsTest reports whether a path, with slashes, is where the usual conventions put tests.
func IsTest(path string) bool { return testPath.MatchString(path) && IsCode(path) }
