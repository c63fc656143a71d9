package kernel

import "gonum.org/v1/gonum/floats"

// TileRows is the height of the tile that [MultiplyTile] works on.
const TileRows = 6

// TileColumns is the width of that tile: as much as the registers hold.
func TileColumns() int { return active.tileColumns }

// MultiplyTile adds a·b to the tile c. The rows of c and a are their strides apart,
// and b is rows of [TileColumns] values, one for each column of a.
func MultiplyTile(c []float64, cStride int, a []float64, aStride int, b []float64) {
	width := active.tileColumns
	depth := len(b) / width
	_, _, _ = c[(TileRows-1)*cStride+width-1], a[(TileRows-1)*aStride+depth-1], b[width-1]
	if active.multiplyTile != nil {
		active.multiplyTile(&c[0], cStride*8, &a[0], aStride*8, &b[0], depth)
		return
	}
	for i := range TileRows {
		sums := (*[goTileColumns]float64)(c[i*cStride:])
		for k, x := range a[i*aStride:][:depth] {
			for j, y := range (*[goTileColumns]float64)(b[k*goTileColumns:]) {
				sums[j] += x * y
			}
		}
	}
}

const goTileColumns = 4

// Line is the number of float64 in a cache line.
const Line = 8

// DotAndAdd reads four rows, stride apart, once for two jobs: it sets dots to their dot products with x,
// and adds them, times their weights, to y. x and y are distinct, and a positive multiple of [Line] long.
func DotAndAdd(dots, weights *[4]float64, y, x, rows []float64, stride int) {
	n := len(x)
	if n%Line != 0 {
		panic("kernel: a row's length must be a multiple of Line")
	}
	_, _ = y[n-1], rows[3*stride+n-1]
	if active.dotAndAdd != nil {
		active.dotAndAdd(&dots[0], &weights[0], &y[0], &x[0], &rows[0], stride*8, n*8)
		return
	}
	for r, weight := range weights {
		dots[r] = floats.Dot(rows[r*stride:][:n], x)
		floats.AddScaled(y[:n], weight, rows[r*stride:][:n])
	}
}

// PanelRow is a row of the narrow matrices that [Sweep] works on.
type PanelRow [32]float64

// Shear replaces two rows x and y by x + Up·y and y + Down·x. With a
// scale kept apart for each row, it is a plane rotation at half the cost.
type Shear struct{ Up, Down float64 }

// Sweep multiplies the first row by scale, and then applies shear i to rows i and i+1, for each i in turn.
func Sweep(rows []PanelRow, scale float64, shears []Shear) {
	_ = rows[len(shears)]
	if active.sweep != nil && len(shears) > 0 {
		active.sweep(&rows[0][0], scale, &shears[0].Up, len(shears))
		return
	}
	for j := range rows[0] {
		rows[0][j] *= scale
	}
	for i, s := range shears {
		x, y := &rows[i], &rows[i+1]
		for j := range x {
			x[j], y[j] = x[j]+s.Up*y[j], y[j]+s.Down*x[j]
		}
	}
}
