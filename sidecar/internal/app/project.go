package app

import (
	"os"
	"strings"

	"backstory/gitlink"
	"backstory/sidecar/internal/location"
)

// ExpandHome does for a leading ~ what a shell would have done.
func (s *Service) ExpandHome(path string) string {
	if rest, found := strings.CutPrefix(path, "~"); found && (rest == "" || os.IsPathSeparator(rest[0])) {
		return s.config.Home + rest
	}
	return path
}

// ProjectAt gives the root of the checkout that a folder or its URI suggests, or "" for none.
// One that holds the home folder is none: programs start there when they know of no better place.
func (s *Service) ProjectAt(folder string) string {
	at := location.Parse(s.ExpandHome(folder))
	if _, err := os.Stat(string(at)); err != nil || !location.IsAbs(string(at)) {
		return ""
	}
	var finder gitlink.Finder
	checkout, err := finder.Find(string(at))
	if err != nil || location.Parse(checkout.Root).Contains(location.Parse(finder.Canonical(s.config.Home))) {
		return ""
	}
	return checkout.Root
}
