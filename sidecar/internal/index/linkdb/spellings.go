package linkdb

import (
	"context"
	"strings"

	"backstory/sidecar/internal/lists"
	"backstory/sidecar/internal/location"
)

// Heirs gives, for each repository that was saved twice, those that stand for it now.
func (s *Store) Heirs(ctx context.Context) (map[int64][]int64, error) {
	_, heirs, err := s.respelledCheckouts(ctx)
	return heirs, err
}

// respelledCheckouts keeps a checkout its links and privacy choices where an older version spelled its machine another way.
// One that was also saved under today's spelling is left out, since a path holds only one.
func (s *Store) respelledCheckouts(ctx context.Context) (all Checkouts, heirs map[int64][]int64, err error) {
	saved, err := s.savedCheckouts(ctx, `ORDER BY id`)
	heirs = map[int64][]int64{}
	for _, c := range saved {
		root := respelled(c.Root)
		if root != c.Root && !c.Gone {
			if twins := lists.Filter(saved, func(other *Checkout) bool { return other.Root == root }); len(twins) > 0 {
				heirs[c.Repo] = lists.Map(twins, func(twin *Checkout) int64 { return twin.Repo })
				continue
			}
		}
		c := *c
		c.Root = root
		for i, former := range c.Former {
			c.Former[i].Root = respelled(former.Root)
		}
		all = append(all, &c)
	}
	return all, heirs, err
}

func respelled(root location.Location) location.Location {
	if root.IsRemote() || strings.HasPrefix(string(root), `\\`) {
		return location.Parse(string(root))
	}
	return root
}
