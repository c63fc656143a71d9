package cluster

import (
	"sync"

	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// workspace is scratch for the work on one chunk, or on part of a sample. It is reused, because garbage slows small jobs.
type workspace struct {
	least, distance [pixel.MaxCapacity]float64
	within          [pixel.MaxCapacity / kernel.Word]uint64
	moves           [perChunk]move
	long            []float64
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace {
	work, _ := workspaces.Get().(*workspace)
	return work
}

func (w *workspace) release() { workspaces.Put(w) }

// plane returns room for n values, which hold what the last user left.
func (w *workspace) plane(n int) []float64 {
	if n > len(w.long) {
		w.long = kernel.Aligned[float64](n)
	}
	return w.long[:n]
}
