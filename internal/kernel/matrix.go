package kernel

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
	for i := 0; i < TileRows; i += 2 {
		var upper, lower struct{ a, b, c, d float64 }
		below := a[(i+1)*aStride:][:depth]
		for k, x := range a[i*aStride:][:depth] {
			row, y := b[k*goTileColumns:][:goTileColumns], below[k]
			upper.a, upper.b, upper.c, upper.d = upper.a+x*row[0], upper.b+x*row[1], upper.c+x*row[2], upper.d+x*row[3]
			lower.a, lower.b, lower.c, lower.d = lower.a+y*row[0], lower.b+y*row[1], lower.c+y*row[2], lower.d+y*row[3]
		}
		p, q := c[i*cStride:][:goTileColumns], c[(i+1)*cStride:][:goTileColumns]
		p[0], p[1], p[2], p[3] = p[0]+upper.a, p[1]+upper.b, p[2]+upper.c, p[3]+upper.d
		q[0], q[1], q[2], q[3] = q[0]+lower.a, q[1]+lower.b, q[2]+lower.c, q[3]+lower.d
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
	a, b, c, d, y := rows[:n], rows[stride:][:n], rows[2*stride:][:n], rows[3*stride:][:n], y[:n]
	wa, wb, wc, wd := weights[0], weights[1], weights[2], weights[3]
	var sa, sb, sc, sd float64
	for i, v := range x {
		sa, sb, sc, sd = sa+v*a[i], sb+v*b[i], sc+v*c[i], sd+v*d[i]
		y[i] += wa*a[i] + wb*b[i] + wc*c[i] + wd*d[i]
	}
	*dots = [4]float64{sa, sb, sc, sd}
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
