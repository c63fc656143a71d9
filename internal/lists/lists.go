// Package lists holds the operations on slices that the standard library lacks.
package lists

import "slices"

// Map returns what f makes of each item. The result is never nil, so its JSON is never null.
func Map[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Indexes returns count whole numbers, from first upwards.
func Indexes(first, count int) []int {
	indexes := make([]int, count)
	for i := range indexes {
		indexes[i] = first + i
	}
	return indexes
}

// Order returns the indexes below count, sorted by compare. Equal ones keep their order.
func Order(count int, compare func(i, j int) int) []int {
	order := Indexes(0, count)
	slices.SortStableFunc(order, compare)
	return order
}
