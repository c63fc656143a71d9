package lists

import (
	"fmt"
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

func TestFilteringAndGroupingKeepTheOrder(t *testing.T) {
	numbers, isOdd := []int{4, 1, 2, 7}, func(n int) bool { return n%2 == 1 }
	got := fmt.Sprint(Filter(numbers, isOdd), Places(numbers, isOdd), Group(numbers, isOdd))
	if got != "[1 7] [1 3] [[4 2] [1 7]]" || Filter(numbers[:1], isOdd) != nil {
		t.Errorf("got %s", got)
	}
}

func TestFewLeavesItsListAlone(t *testing.T) {
	texts := []string{"a", "b", "c"}
	if got := fmt.Sprint(Few(texts, 1), Few(texts, 3)); got != "[a and 2 more] [a b c]" {
		t.Errorf("got %s", got)
	}
}
