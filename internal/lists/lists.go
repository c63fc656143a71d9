// Package lists holds the operations on slices that the standard library lacks.
package lists

import (
	"fmt"
	"slices"
)

// Map returns what f makes of each item. The result is never nil, so its JSON is never null.
func Map[From, To any](items []From, f func(From) To) []To {
	mapped := make([]To, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

// Filter returns the items that pass a test, or nil if none does.
func Filter[List ~[]Item, Item any](items List, passes func(Item) bool) (kept List) {
	for _, item := range items {
		if passes(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Places returns the indexes of the items that pass a test, or nil if none does.
func Places[Item any](items []Item, passes func(Item) bool) (places []int) {
	for i, item := range items {
		if passes(item) {
			places = append(places, i)
		}
	}
	return places
}

// Group returns the items that share each key, in the order in which the keys first come.
func Group[List ~[]Item, Item any, Key comparable](items List, keyOf func(Item) Key) (groups []List) {
	places := map[Key]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], item)
	}
	return groups
}

// Few shortens a list for a message: after so many texts, a last one says how many more there are.
func Few(texts []string, most int) []string {
	if len(texts) <= most {
		return texts
	}
	return append(texts[:most:most], fmt.Sprintf("and %d more", len(texts)-most))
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
