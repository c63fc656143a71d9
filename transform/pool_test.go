package transform

import "testing"

func TestARefusedPartKeepsNoOtherOut(t *testing.T) {
	pool := NewPool()
	add := func(ids ...string) error {
		part := fitted(t, [][]float64{{2}, {-1, 2}})
		part.Parts = ids
		return pool.Add("file", part)
	}
	if first, repeat, second := add("a"), add("b", "a"), add("b"); first != nil || repeat == nil || second != nil || pool.Count != 2*1025 {
		t.Errorf("the errors are %v, %v and %v, and the count %d", first, repeat, second, pool.Count)
	}
}
