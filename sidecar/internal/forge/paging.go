package forge

import "fmt"

const (
	pageSize = 100
	maxPages = 500
)

// allPages asks for pages by number, so no Link header can lead it to another origin. It stops at a page with nothing
// new, since some lists ignore paging and come whole every time.
func allPages[T any](id func(T) int64, fetch func(page int) (items []T, more bool, err error)) ([]T, error) {
	var all []T
	seen := map[int64]bool{}
	for page := 1; page <= maxPages; page++ {
		items, more, err := fetch(page)
		if err != nil {
			return nil, err
		}
		before := len(all)
		for _, item := range items {
			if !seen[id(item)] {
				seen[id(item)] = true
				all = append(all, item)
			}
		}
		if !more || len(all) == before {
			return all, nil
		}
	}
	return nil, fmt.Errorf("a list has more than %d pages", maxPages)
}

func pullID(p pull) int64       { return int64(p.number) }
func commentID(c comment) int64 { return c.id }

// convert skips the nulls of a list.
func convert[From, To any](items []*From, to func(*From) To) []To {
	converted := make([]To, 0, len(items))
	for _, item := range items {
		if item != nil {
			converted = append(converted, to(item))
		}
	}
	return converted
}
