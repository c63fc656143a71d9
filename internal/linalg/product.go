package linalg

import (
	"context"
	"sync"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/internal/parallel"
)

const (
	// A block of the right factor, blockDepth by blockWidth, stays in the L2 cache while a slab of the left one passes it.
	blockDepth, blockWidth = 256, 192
	slabRows               = 16 * kernel.TileRows
)

// Product returns a·b.
func Product(ctx context.Context, a, b Matrix, threads int) (Matrix, error) {
	c := New(a.Rows, b.Columns)
	var right Factor
	for k := 0; k < a.Columns && ctx.Err() == nil; k += blockDepth {
		right.Set(b.rowRange(k, k+blockDepth))
		onThreads(threads).slabs(c.Rows, func(lo, hi int) {
			right.AddProduct(c.rowRange(lo, hi), a.rowRange(lo, hi).columnRange(k, k+blockDepth))
		})
	}
	return c, context.Cause(ctx)
}

// each runs n tasks that do not depend on each other.
type each func(n int, task func(i int))

func onThreads(threads int) each {
	return func(n int, task func(int)) { parallel.Each(n, threads, task) }
}

// slabs runs work on each slab of so many rows. The last hi may exceed them.
func (e each) slabs(rows int, work func(lo, hi int)) {
	e(ints.CeilDiv(rows, slabRows), func(i int) { work(i*slabRows, (i+1)*slabRows) })
}

// Factor is the right factor of products, copied into the order in which the kernel reads it:
// strips as wide as a tile. Setting it again reuses its memory.
type Factor struct {
	depth, columns int
	strips         []float64
}

// Set makes b the factor.
func (f *Factor) Set(b Matrix) {
	f.fill(b.Rows, b.Columns, func(strip Matrix, j int) { strip.copyFrom(b.columnRange(j, j+strip.Columns)) })
}

// SetTransposed makes bᵀ the factor.
func (f *Factor) SetTransposed(b Matrix) {
	f.fill(b.Columns, b.Rows, func(strip Matrix, j int) {
		for k := 0; k < b.Columns; k += slabRows {
			b.rowRange(j, j+strip.Columns).columnRange(k, k+slabRows).transposeTo(strip.Values[k*strip.Stride:], strip.Stride)
		}
	})
}

// fill leaves old values beyond the last column; their products are thrown away.
func (f *Factor) fill(depth, columns int, set func(strip Matrix, column int)) {
	width := kernel.TileColumns()
	if size := depth * ints.CeilDiv(columns, width) * width; size > len(f.strips) {
		f.strips = kernel.Aligned[float64](size)
	}
	f.depth, f.columns = depth, columns
	for j := 0; j < columns; j += width {
		set(Matrix{depth, width, width, f.strips[j*depth:]}, j)
	}
}

// edges is room for the copies on which tiles work that reach over an edge. Old values in it go into products that are thrown away.
type edges struct {
	ofA [kernel.TileRows * blockDepth]float64
	ofC [kernel.TileRows * widestTile]float64
}

const widestTile = 32

var spareEdges = sync.Pool{New: func() any { return new(edges) }}

// AddProduct adds a times the factor to c. Several threads may call it at once.
func (f *Factor) AddProduct(c, a Matrix) { f.addColumns(c, a, 0) }

// addColumns is AddProduct, but may leave out the columns before first.
func (f *Factor) addColumns(c, a Matrix, first int) {
	if a.Rows != c.Rows || a.Columns != f.depth || c.Columns != f.columns {
		panic("linalg: the shapes of a product do not match")
	}
	const rows = kernel.TileRows
	copies, _ := spareEdges.Get().(*edges)
	defer spareEdges.Put(copies)
	width := kernel.TileColumns()
	for k := 0; k < f.depth; k += blockDepth {
		depth := min(blockDepth, f.depth-k)
		span := blockWidth * (blockDepth / depth)
		for left := first / width * width; left < f.columns; left += span {
			for i := 0; i < c.Rows; i += rows {
				factor := a.rowRange(i, i+rows).columnRange(k, k+depth)
				if factor.Rows < rows {
					Over(copies.ofA[:], blockDepth).copyFrom(factor)
					factor.Values, factor.Stride = copies.ofA[:], blockDepth
				}
				for j := left; j < min(left+span, f.columns); j += width {
					strip := f.strips[j*f.depth+k*width:][:depth*width]
					if factor.Rows == rows && j+width <= f.columns {
						kernel.MultiplyTile(c.Values[i*c.Stride+j:], c.Stride, factor.Values, factor.Stride, strip)
						continue
					}
					tile := c.rowRange(i, i+rows).columnRange(j, j+width)
					edge := Matrix{tile.Rows, tile.Columns, width, copies.ofC[:]}
					edge.copyFrom(tile)
					kernel.MultiplyTile(edge.Values, width, factor.Values, factor.Stride, strip)
					tile.copyFrom(edge)
				}
			}
		}
	}
}

// Chain returns the [Product] of the factors, from left to right. It is unfinished if the context has ended.
func Chain(ctx context.Context, threads int, p Matrix, others ...Matrix) Matrix {
	for _, factor := range others {
		p, _ = Product(ctx, p, factor, threads) // only cancelling fails
	}
	return p
}
