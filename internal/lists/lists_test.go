package lists

import (
	"slices"
	"strconv"
	"testing"
)

func TestMapKeepsTheOrderAndIsNeverNil(t *testing.T) {
	if got := Map(Indexes(9, 3), strconv.Itoa); !slices.Equal(got, []string{"9", "10", "11"}) {
		t.Errorf("got %q", got)
	}
	if Map(nil, strconv.Itoa) == nil {
		t.Error("an empty list became nil")
	}
}

func TestOrderKeepsTiesInPlace(t *testing.T) {
	values := []int{7, 3, 7, 1, 3}
	got := Order(len(values), func(i, j int) int { return values[i] - values[j] })
	if !slices.Equal(got, []int{3, 1, 4, 0, 2}) {
		t.Errorf("got %v", got)
	}
}
