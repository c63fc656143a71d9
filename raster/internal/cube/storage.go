package cube

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"pcraster/internal/cf"
	"pcraster/internal/gdal"
	"pcraster/internal/hdf5"
	"pcraster/internal/kernel"
	"pcraster/internal/vfs"
	"pcraster/raster/pixel"
)

// storage gets boxes of an array as they are stored. GDAL can always do that. The plain or deflated values of
// a local netCDF-4 or HDF5 file are taken from the file itself, which needs no lock and inflates three times as fast.
type storage struct {
	cube *Cube
	// Each of these is opened on first use.
	arrays *gdal.Arrays
	direct *hdf5.Array
	plain  *os.File

	packed   pixel.Buffer
	unpacked *pixel.Buffer // the reader's
}

// planStorage finds how the cube's values are best read. GDAL must have its file open.
func (f *File) planStorage(c *Cube) {
	f.findChunk(c.Variable)
	c.access, c.brick = f.access, brickOf(c.Cube)
	_, hasFill := c.Variable.Attributes.Number("_FillValue")
	c.needsAllChunks = c.Name.Driver == Zarr && c.brick != nil && !hasFill && !f.isZarr3()
	if !vfs.IsLocal(c.Name.File) || !startsAsHDF5(c.Name.File, f.config) {
		return
	}
	if direct := c.openDirect(); direct != nil {
		c.offset, c.isDirect = direct.Offset, c.brick != nil
		direct.Close()
	}
}

// startsAsHDF5 is true of netCDF-4 too.
func startsAsHDF5(name string, config gdal.Config) bool {
	file, err := config.OpenUnsized(name)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [4]byte
	_, _ = file.ReadAt(start[:], 0) // a short one does not match
	return string(start[:]) == "\x89HDF"
}

func (c *Cube) openDirect() *hdf5.Array {
	return hdf5.Open(c.Name.File, c.Variable.Path, c.Variable.Type.Size(), wholeOf(c.Variable).count)
}

// findChunk asks the HDF5 library for what its driver may have left out.
func (f *File) findChunk(v *cf.Variable) {
	if v.Chunk != nil || f.opener.driver != HDF5 {
		return
	}
	f.arrays.Hold(v)
	if sides := hdf5.ChunkOf(f.name.File, v.Path); len(sides) == len(v.Dimensions) {
		v.Chunk = sides
	}
}

func (s *storage) close() {
	if s.arrays != nil {
		_ = s.arrays.Close() // nothing was written
	}
	if s.direct != nil {
		s.direct.Close()
	}
	if s.plain != nil {
		_ = s.plain.Close() // nothing was written
	}
}

// read puts a box at the start of buffer. That of a chunked array is whole chunks, as far as the array reaches.
func (s *storage) read(buffer []byte, b box) (err error) {
	c, v := s.cube, s.cube.Variable
	if c.isDirect && s.direct == nil {
		s.direct = c.openDirect()
	}
	switch {
	case c.IsPlain():
		for r := range runs(wholeOf(v), b) {
			err = cmp.Or(err, s.readPlain(buffer[r.to*v.Type.Size():][:r.length*v.Type.Size()], r.from))
		}
		return err
	case s.direct != nil && s.decode(buffer, b):
		return nil
	case s.arrays == nil:
		if s.arrays, err = gdal.OpenArrays(c.opener.name, c.opener.driver, c.config); err != nil {
			return err
		}
	}
	if err := s.arrays.Read(buffer, v, b.start, b.count, v.Type); err != nil || !c.needsAllChunks {
		return err
	}
	return c.checkChunkFiles(b)
}

// readPlain fills buffer with the values of a plain array from the one at that offset on.
func (s *storage) readPlain(buffer []byte, from int) (err error) {
	if s.plain == nil {
		if s.plain, err = os.Open(s.cube.Name.File); err != nil {
			return err
		}
	}
	_, err = s.plain.ReadAt(buffer, s.cube.offset+int64(from*s.cube.Variable.Type.Size()))
	return err
}

// checkChunkFiles finds a file of a Zarr array that is missing, which GDAL reads as zeros.
func (c *Cube) checkChunkFiles(b box) error {
	folder := c.Name.File + strings.TrimSuffix(c.Variable.Path, "/") + "/"
	exists := func(name string) bool {
		_, _, found := c.config.Stat(name)
		return found
	}
	for chunk := range b.cells(c.Variable.Chunk) {
		var parts []string
		for axis, start := range chunk.start {
			parts = append(parts, strconv.Itoa(start/chunk.count[axis]))
		}
		flat, nested := strings.Join(parts, "."), strings.Join(parts, "/")
		// An array may be the store itself.
		if !exists(folder+flat) && !exists(folder+nested) && exists(folder+".zarray") {
			return fmt.Errorf("its chunk %s/%s is missing, and no fill value stands for it", c.Variable.Name(), flat)
		}
	}
	return nil
}

// packedBytes is the most that a chunk of so many takes once it is deflated: noise grows a little.
func packedBytes(bytes int) int { return bytes + bytes/256 + 64 }

// readRuns fills the part of a box that another holds, which lies in a file from offset on.
func readRuns(buffer []byte, b box, file io.ReaderAt, offset int64, stored box, size int) (err error) {
	for r := range runs(stored, b) {
		_, readErr := file.ReadAt(buffer[r.to*size:][:r.length*size], offset+int64(r.from*size))
		err = cmp.Or(err, readErr)
	}
	return err
}

// decode reports false if a chunk is absent or damaged. GDAL then fills it in, or says what is wrong.
func (s *storage) decode(buffer []byte, b box) bool {
	size := s.cube.Variable.Type.Size()
	for chunk := range b.cells(s.cube.Variable.Chunk) {
		bytes := chunk.values() * size
		packed := buffer
		if !s.direct.Deflated || !chunk.contains(b) { // else they are done with before the values take their place
			packed = s.packed.AtLeast(packedBytes(bytes))
		}
		values := s.direct.ReadChunk(packed, chunk.start)
		if values != nil && s.direct.Deflated {
			unpacked := s.unpacked.AtLeast(bytes)[:bytes]
			values = unpacked[:gdal.Inflate(unpacked, values)]
		}
		if len(values) != bytes {
			return false
		}
		for r := range runs(chunk, b) {
			to := buffer[r.to*size:][:r.length*size]
			if s.direct.Shuffled {
				unshuffle(to, values[r.from:], bytes/size, size)
			} else {
				copy(to, values[r.from*size:])
			}
		}
	}
	return true
}

// unshuffle fills to with values of that size whose bytes lie in planes, so far apart.
func unshuffle(to, planes []byte, apart, size int) {
	n := len(to) / size
	switch size {
	case 2:
		values, high := kernel.View[uint16](to)[:n], planes[apart:][:n]
		for i, low := range planes[:n] {
			values[i] = uint16(low) | uint16(high[i])<<8
		}
	case 4:
		values, b1, b2, b3 := kernel.View[uint32](to)[:n], planes[apart:][:n], planes[2*apart:][:n], planes[3*apart:][:n]
		for i, b0 := range planes[:n] {
			values[i] = uint32(b0) | uint32(b1[i])<<8 | uint32(b2[i])<<16 | uint32(b3[i])<<24
		}
	default:
		for place := range size {
			for i, b := range planes[place*apart:][:n] {
				to[i*size+place] = b
			}
		}
	}
}
