package check

import (
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// check is what a run looked at, and how.
type check struct {
	name, folder string
	// within is the part of a workspace that a wrapper chose.
	within                   string
	options, filters, extras []string
	// targets are paths or names. One that ends in "..." includes all below it.
	targets []string
	// lenient means that it was told to succeed whatever it finds.
	lenient bool
}

const everything = "..."

// aimAt takes in the operands. With flat, as in Go, a folder does not include those below it.
func (c *check) aimAt(operands []string, flat bool) {
	for _, operand := range operands {
		target := path.Clean(strings.ReplaceAll(location.Slashed(operand), "::", "/"))
		switch {
		case assignment.MatchString(operand):
			c.options = append(c.options, operand)
		case flat:
			c.targets = append(c.targets, target)
		default:
			c.targets = append(c.targets, path.Join(target, everything))
		}
	}
	if len(c.targets) == 0 && flat && !strings.HasPrefix(c.name, "golangci-lint") {
		c.targets = []string{"."}
	} else if len(c.targets) == 0 {
		c.targets = []string{everything}
	}
}

// scope is a check in a form that is cheap to compare, however long its command.
type scope struct{ kind, filters, extras, targets uint64 }

// digest ignores order and repeats.
func digest(items ...string) uint64 {
	return xxhash.Sum64String(strings.Join(lists.Distinct(items), "\x00"))
}

// scope is equal for two runs of the same check.
func (c check) scope() scope {
	kind := append([]string{c.name + "\x01" + c.folder + "\x01" + c.within}, c.options...)
	return scope{digest(kind...), digest(c.filters...), digest(c.extras...), digest(c.targets...)}
}

// coverage holds, for each target of each check, the last moment at which it was run. Moments start at 1.
type coverage map[scope]int

func (v coverage) add(c check, moment int) {
	s := c.scope()
	// A run with -race and -tags also stands for one with either, or with neither.
	extras := []uint64{s.extras, digest()}
	if len(c.extras) == 2 {
		extras = append(extras, digest(c.extras[0]), digest(c.extras[1]))
	}
	for _, s.extras = range extras {
		for _, target := range c.targets {
			s.targets = digest(target)
			v[s] = moment
		}
	}
}

// mostLevels is how far above a target a wider one is looked for.
const mostLevels = 16

// coversAfter reports whether all of a check was run again, as it was or as part of a wider one.
func (v coverage) coversAfter(c check, moment int) bool {
	s := c.scope()
	filters := []uint64{s.filters, digest()}
	return !slices.ContainsFunc(c.targets, func(target string) bool {
		for _, wider := range widerThan(target) {
			s.targets = digest(wider)
			for _, s.filters = range filters {
				if v[s] > moment {
					return false
				}
			}
		}
		return true
	})
}

// widerThan lists a target, and those that include it.
func widerThan(target string) []string {
	wider := []string{target}
	for above := strings.TrimSuffix(target, "/"+everything); len(wider) < mostLevels && above != "." && above != "/" && above != ".."; above = path.Dir(above) {
		wider = append(wider, path.Join(above, everything))
	}
	if strings.HasPrefix(target, "../") {
		return wider
	}
	return append(wider, everything)
}
