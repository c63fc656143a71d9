package cube

import (
	"image"
	"slices"

	"pcraster/internal/ints"
	"pcraster/internal/kernel"
	"pcraster/raster/pixel"
)

// Reader is one goroutine's way to the pixels of any cubes. It keeps the bricks that it decoded last, and a few files open.
// The zero value is ready for use.
type Reader struct {
	// Spill, if set, keeps bricks for reads that come back to them, as warps and lookups do.
	Spill *Spill

	cube *Cube // that is being read
	open []*storage

	heldCube *Cube
	held     box // what decoded has of it

	decoded, unpacked, piece, rows pixel.Buffer
	gathered, patch, blank         pixel.Buffer
	links                          []link
	spans                          []span
}

// MostOpen is how many files a reader keeps open.
const MostOpen = 3

// Close closes the reader's files. It stays usable.
func (r *Reader) Close() {
	for _, s := range r.open {
		s.close()
	}
	r.open, r.heldCube = nil, nil
}

// stored returns the storage of the cube that is being read.
func (r *Reader) stored() *storage {
	if i := slices.IndexFunc(r.open, func(s *storage) bool { return s.cube == r.cube }); i >= 0 {
		return r.open[i]
	}
	// Every window reads the files in the same order, so the one to close is the latest, not the oldest.
	if last := MostOpen - 1; len(r.open) > last {
		r.open[last].close()
		r.open = r.open[:last]
	}
	r.open = append(r.open, &storage{cube: r.cube, unpacked: &r.unpacked})
	return r.open[len(r.open)-1]
}

// layer is a band that is being read: its place among the planes, and the index of its first value in the array.
type layer struct {
	plane int
	index []int
}

func (c *Cube) layersAt(bands, places []int) []layer {
	layers := make([]layer, len(places))
	for i, place := range places {
		layers[i] = layer{place, c.Index(bands[place] - 1)}
	}
	return layers
}

// Read reads a window of bands, numbered from 1, band after band.
func (r *Reader) Read(buffer []byte, c *Cube, bounds image.Rectangle, bands []int) error {
	r.cube = c
	for _, places := range r.cube.Slabs(bands) {
		layers := r.cube.layersAt(bands, places)
		arrange := func(values []byte, b box) { r.arrange(buffer, bounds, values, b, layers) }
		var err error
		if r.cube.lookup != nil {
			err = r.visitGathered(bounds, arrange)
		} else {
			err = r.visit(r.cube.boxOf(layers, bounds), arrange)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Hold decodes the bricks under a window of some bands of one slab, so that reads of its parts decode nothing.
func (r *Reader) Hold(c *Cube, bounds image.Rectangle, bands []int) error {
	r.cube = c
	wanted := c.boxOf(c.layersAt(bands, c.Slabs(bands)[0]), bounds)
	for axis, side := range c.brick {
		first := wanted.start[axis] / side * side
		wanted.start[axis], wanted.count[axis] = first, ints.RoundUp(wanted.start[axis]+wanted.count[axis]-first, side)
	}
	return r.decode(wanted.intersect(wholeOf(c.Variable)))
}

func (r *Reader) decode(bricks box) error {
	v := r.cube.Variable
	// The room for a whole chunk lets its packed bytes pass through the same buffer.
	buffer := r.decoded.AtLeast(max(bricks.values()*v.Type.Size(), packedBytes(int(r.cube.BrickBytes()))))
	r.heldCube = nil
	if err := r.stored().read(buffer, bricks); err != nil {
		return err
	}
	r.heldCube, r.held = r.cube, bricks
	return nil
}

func (r *Reader) holds(b box) bool { return r.heldCube == r.cube && r.held.contains(b) }

// pieceBytes stays in the processor's cache until it is arranged.
const pieceBytes = 256 << 10

// visit passes on boxes that together cover the wanted one, each with its values.
func (r *Reader) visit(wanted box, use func(values []byte, b box)) error {
	c := r.cube
	whole, size := wholeOf(c.Variable), c.Variable.Type.Size()
	if r.holds(wanted) {
		use(r.decoded, r.held)
		return nil
	}
	if c.brick == nil {
		outer := min(c.X, c.Y)
		step := whole.clone().count
		step[outer] = max(1, pieceBytes/(wanted.values()/wanted.count[outer]*size))
		for cell := range wanted.cells(step) {
			piece := cell.intersect(wanted)
			if last := len(step) - 1; last > max(c.X, c.Y) { // parts of spectra would each take a call
				piece.start[last], piece.count[last] = 0, whole.count[last]
			}
			values := r.piece.AtLeast(piece.values() * size)
			if err := r.stored().read(values, piece); err != nil {
				return err
			}
			use(values, piece)
		}
		return nil
	}
	for cell := range wanted.cells(c.brick) {
		values, b, err := r.readBrick(cell.intersect(whole), wanted)
		if err != nil {
			return err
		}
		use(values, b)
	}
	return nil
}

// readBrick returns a box that has all that is wanted of a brick.
func (r *Reader) readBrick(brick, wanted box) ([]byte, box, error) {
	c, spill := r.cube, r.Spill
	if r.holds(brick) {
		return r.decoded, r.held, nil
	}
	size := c.Variable.Type.Size()
	entry := spill.claim(c, wholeOf(c.Variable).offset(brick.start))
	defer entry.release()
	if entry.isKept() {
		// Long runs cost less than the values that they have to spare.
		part := brick.intersect(wanted)
		for axis := min(c.X, c.Y) + 1; axis < len(part.start) && c.lookup == nil; axis++ {
			part.start[axis], part.count[axis] = brick.start[axis], brick.count[axis]
		}
		values := r.piece.AtLeast(part.values() * size)
		if readRuns(values, part, spill.file, entry.offset, brick, size) == nil {
			return values, part, nil
		}
	}
	if err := r.decode(brick); err != nil {
		return nil, box{}, err
	}
	spill.keep(entry, r.decoded[:brick.values()*size])
	return r.decoded, brick, nil
}

// readPlane reads a window of a cube of one band as numbers.
func (c *Cube) readPlane(bounds image.Rectangle) ([]float64, error) {
	r, t := &Reader{}, c.Variable.Type
	defer r.Close()
	values := make([]float64, bounds.Dx()*bounds.Dy())
	stored := kernel.Aligned[byte](len(values) * t.Size())
	err := r.Read(stored, c, bounds, []int{1})
	t.Unpack(values, stored)
	return values, err
}
