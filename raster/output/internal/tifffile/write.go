package tifffile

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"pcraster/internal/system"
	"pcraster/raster/output/internal/tiles"
)

// quickBytes are copied in a few hundredths of a second.
const quickBytes = 64 << 20

// Job is a file to write.
type Job struct {
	Options
	// Tags is a little-endian BigTIFF without pixels, with the size, tiles, bands and encoding of Tiles.
	Tags []byte
	// Item, if set, is a further XML element for the metadata that GDAL keeps in those.
	Item    []byte
	Tiles   *tiles.Pyramid // finished
	Threads int
	// Progress is called by one goroutine at a time, unless the file is written in a moment.
	Progress func(permille int)
}

// Write creates the file, which must not exist.
func (j Job) Write(ctx context.Context, name string) error {
	tags, err := parse(j.Tags)
	if err != nil {
		return err
	}
	if metadata, has := tags[tagMetadata]; has && j.Item != nil {
		const end = "</GDALMetadata>"
		metadata.values = bytes.Replace(metadata.values, []byte(end), slices.Concat(j.Item, []byte(end)), 1)
		tags[tagMetadata] = metadata
	}
	plan, err := newPlan(tags, j.Tiles, j.Options)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	return cmp.Or(j.fill(ctx, file, plan), file.Close())
}

func (j Job) fill(ctx context.Context, file *os.File, p *plan) error {
	if err := system.Reserve(file, p.size); err != nil {
		return err
	}
	if _, err := file.WriteAt(p.header, 0); err != nil {
		return err
	}
	// next returns the following tiles: enough for a cheap write, and few enough for the cache.
	const batchBytes = 512 << 10
	var lock sync.Mutex
	left := p.tiles
	next := func() (batch []placedTile) {
		lock.Lock()
		defer lock.Unlock()
		n := 0
		for n < len(left) && left[n].offset < left[0].offset+batchBytes {
			n++
		}
		batch, left = left[:n], left[n:]
		if p.size > quickBytes {
			j.Progress(1000 - 1000*len(left)/len(p.tiles))
		}
		return batch
	}
	// Writes to one file take turns in the kernel, so more threads would only hold more buffers.
	const mostThreads = 4
	group, ctx := errgroup.WithContext(ctx)
	for range min(j.Threads, mostThreads, 1+int(p.size/batchBytes)) {
		group.Go(func() (err error) {
			var buffer []byte
			for batch := next(); len(batch) > 0 && err == nil; batch = next() {
				buffer, err = j.copyTiles(file, batch, p.frame, buffer[:0])
				err = cmp.Or(err, context.Cause(ctx))
			}
			return err
		})
	}
	return group.Wait()
}

// copyTiles writes neighbouring tiles at once, and returns the buffer for the next.
// A COG's frame is a tile's length before it, and its last bytes again after it.
func (j Job) copyTiles(file *os.File, batch []placedTile, frame int, buffer []byte) ([]byte, error) {
	for _, tile := range batch {
		buffer = append(buffer, long(tile.length).values[:frame]...)
		start, end := len(buffer), len(buffer)+tile.length
		buffer = slices.Grow(buffer, tile.length+frame)[:end]
		if err := j.Tiles.Read(buffer[start:], tile.Key); err != nil {
			return nil, err
		}
		buffer = append(buffer, buffer[end-frame:]...)
	}
	_, err := file.WriteAt(buffer, batch[0].offset-int64(frame))
	return buffer, err
}
