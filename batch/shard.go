package batch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Shard is one of several even shares of the scenes. The zero value is all of them.
type Shard struct {
	// Index is from 0 or from 1, as schedulers differ: 0 and Of are the same share.
	Index, Of int
}

// ParseShard reads "I/N".
func ParseShard(text string) (Shard, error) {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	of, ofErr := strconv.Atoi(second)
	if s := (Shard{index, of}); cmp.Or(indexErr, ofErr, s.check()) == nil && of > 0 {
		return s, nil
	}
	return Shard{}, fmt.Errorf("%q is not I/N with I from 1 to N, or from 0 to N-1", text)
}

func (s Shard) check() error {
	if s.Index < 0 || s.Index > s.Of {
		return fmt.Errorf("there is no shard %d of %d", s.Index, s.Of)
	}
	return nil
}

// share deals the sorted scenes out in turn.
func (s Shard) share(scenes []scene) (own []scene) {
	if s.Of == 0 {
		return scenes
	}
	for i := (s.Index + s.Of - 1) % s.Of; i < len(scenes); i += s.Of {
		own = append(own, scenes[i])
	}
	return own
}
