package ordered

import (
	"errors"
	"image"
	"slices"
	"testing"

	"pcraster/internal/lists"
	"pcraster/raster/pixel"
)

// diary is a sink that notes the order of its commits, and fails at one row.
type diary struct {
	rows          []int
	parts, failAt int
}

var errFull = errors.New("full")

func (d *diary) PartBytes(int, int) int { return 0 }
func (d *diary) Add(*pixel.Chunk)       {}

func (d *diary) NewPart() pixel.Part {
	d.parts++
	return d
}

func (d *diary) Commit(window image.Rectangle) error {
	if window.Min.Y == d.failAt {
		return errFull
	}
	d.rows = append(d.rows, window.Min.Y)
	return nil
}

func TestCommitsKeepTheirOrderAndStopAtAnError(t *testing.T) {
	for failAt, want := range map[int]error{7: errFull, 20: nil} {
		thirdStarted := make(chan struct{})
		worker := func(window int, _ pixel.Part) error {
			switch window {
			case 0: // so the second finishes first
				<-thirdStarted
			case 2:
				close(thirdStarted)
			}
			return nil
		}
		sink := &diary{failAt: failAt}
		row := func(y int) image.Rectangle { return image.Rect(0, y, 1, y+1) }
		err := Scan{Sink: sink, Windows: 20, Bounds: row, Parts: 3, Advance: func() {}}.Run(t.Context(), []Worker{worker, worker})
		if !errors.Is(err, want) || !slices.Equal(sink.rows, lists.Indexes(0, failAt)) || sink.parts != 3 {
			t.Errorf("%d parts committed %v, with the error %v", sink.parts, sink.rows, err)
		}
	}
}
