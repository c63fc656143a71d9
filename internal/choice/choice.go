// Package choice reads options whose value is one of a few names.
package choice

import (
	"fmt"
	"slices"
	"strings"

	"pcraster/internal/lists"
)

// List is the two or more values of an option, in lower case.
type List[T ~string] []T

// Of lists the names of a table's rows.
func Of[Row any, T ~string](table []Row, name func(Row) T) List[T] {
	return lists.Map(table, name)
}

// Names returns the values as plain text.
func (l List[T]) Names() []string {
	return lists.Map(l, func(value T) string { return string(value) })
}

// Parse reads a value in any letter case.
func (l List[T]) Parse(text string) (T, error) {
	if value := T(strings.ToLower(text)); slices.Contains(l, value) {
		return value, nil
	}
	last := len(l) - 1
	if last == 1 {
		return "", fmt.Errorf("%q is neither %s nor %s", text, l[0], l[1])
	}
	return "", fmt.Errorf("%q is not %s or %s", text, strings.Join(l[:last].Names(), ", "), l[last])
}
