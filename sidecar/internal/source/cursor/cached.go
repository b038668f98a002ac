package cursor

import "sync"

// cached holds what a pass loads at most once, and only if a chat needs it. A failure is not kept.
type cached[T any] struct {
	mu     sync.Mutex
	loaded bool
	value  T
}

func (c *cached[T]) get(load func() (T, error)) (value T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.loaded {
		c.value, err = load()
		c.loaded = err == nil
	}
	return c.value, err
}
