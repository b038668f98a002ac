// Package lists has the few functions of slices that the standard library lacks. None changes its arguments.
package lists

import (
	"cmp"
	"context"
	"slices"
)

// Map converts each item. Its result is never nil, so that an empty one is [] in JSON.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Try is Map that stops at the first failure.
func Try[From, To any](ctx context.Context, items []From, convert func(context.Context, From) (To, error)) (_ []To, err error) {
	converted := make([]To, len(items))
	for i, item := range items {
		if converted[i], err = convert(ctx, item); err != nil {
			return nil, err
		}
	}
	return converted, nil
}

// Filter returns the items that keep allows.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Find returns the first item that matches, or the zero value.
func Find[T any](items []T, matches func(T) bool) (found T) {
	if at := slices.IndexFunc(items, matches); at >= 0 {
		return items[at]
	}
	return found
}

// Set gives the items as the keys of a map.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Group sorts the items into lists by a key, and keeps their order.
func Group[T any, Key comparable](items []T, keyOf func(T) Key) map[Key][]T {
	groups := map[Key][]T{}
	for _, item := range items {
		key := keyOf(item)
		groups[key] = append(groups[key], item)
	}
	return groups
}

// Without returns the items that are not among others.
func Without[T comparable](items, others []T) []T {
	unwanted := Set(others)
	return Filter(items, func(item T) bool { return !unwanted[item] })
}

// Union joins lists, and keeps the first of equal items.
func Union[T comparable](lists ...[]T) []T {
	seen := map[T]bool{}
	return Filter(slices.Concat(lists...), func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
}

// Distinct sorts the items, and leaves out repeats and the zero value.
func Distinct[T cmp.Ordered](items []T) []T {
	var zero T
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(items))), func(item T) bool { return item == zero })
}
