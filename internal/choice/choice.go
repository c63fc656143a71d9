// Package choice reads options whose value is one of a few names.
package choice

import (
	"fmt"
	"slices"
	"strings"
)

// List is the two or more values of an option, in lower case.
type List[T ~string] []T

// Of lists the names of a table's rows.
func Of[Row any, T ~string](table []Row, name func(Row) T) (l List[T]) {
	for _, row := range table {
		l = append(l, name(row))
	}
	return l
}

// Names returns the values as plain text.
func (l List[T]) Names() []string {
	names := make([]string, len(l))
	for i, value := range l {
		names[i] = string(value)
	}
	return names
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
