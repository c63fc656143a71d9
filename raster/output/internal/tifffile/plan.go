package tifffile

import (
	"errors"
	"fmt"
	"maps"
	"math"

	"pcraster/raster/output/internal/tiles"
)

// Options choose among the kinds of TIFF.
type Options struct {
	// COG orders and frames the tiles as a Cloud Optimized GeoTIFF does, and says so. It needs interleaved tiles.
	COG bool
	// Mask adds the pyramid's mask.
	Mask bool
	// Big asks for BigTIFF, which a file of over 4 GiB otherwise becomes unless Classic forbids it.
	Big, Classic bool
}

// plan says where everything goes in a file.
type plan struct {
	header []byte
	tiles  []placedTile // in the file's order
	frame  int          // bytes before each tile, and as many after it
	size   int64
}

type placedTile struct {
	tiles.Key
	offset int64
	length int
}

// cogPreamble tells GDAL that it can rely on a COG's order and frames. The words are those of GDAL's COG driver page.
func cogPreamble(hasMask bool) string {
	items := "LAYOUT=IFDS_BEFORE_DATA\nBLOCK_ORDER=ROW_MAJOR\nBLOCK_LEADER=SIZE_AS_UINT4\n" +
		"BLOCK_TRAILER=LAST_4_BYTES_REPEATED\nKNOWN_INCOMPATIBLE_EDITION=NO\n " // an editor needs the space for YES
	if hasMask {
		items += "MASK_INTERLEAVED_WITH_IMAGERY=YES\n"
	}
	return fmt.Sprintf("GDAL_STRUCTURAL_METADATA_SIZE=%06d bytes\n%s", len(items), items)
}

func newPlan(tags directory, p *tiles.Pyramid, o Options) (*plan, error) {
	if !o.Big {
		if small := planAs(classic, tags, p, o); small.size <= math.MaxUint32 {
			return small, nil
		}
		if o.Classic {
			return nil, errors.New("it is over 4 GiB, which BIGTIFF=NO does not allow")
		}
	}
	return planAs(bigTIFF, tags, p, o), nil
}

func planAs(f flavour, tags directory, p *tiles.Pyramid, o Options) *plan {
	var images, masks []directory
	for level := range p.Overviews + 1 {
		images = append(images, f.withTileLists(imageDirectory(tags, p, level), p.Groups()*p.Count(level)))
		if o.Mask {
			masks = append(masks, f.withTileLists(maskDirectory(tags, p, level), p.Count(level)))
		}
	}
	directories := []directory{images[0]}
	if o.Mask {
		directories = append(append(append(directories, masks[0]), images[1:]...), masks[1:]...)
	} else {
		directories = images
	}
	result, preamble := &plan{}, ""
	if o.COG {
		result.frame, preamble = 4, cogPreamble(o.Mask)
	}
	result.size = int64(len(f.header(preamble, directories)))
	add := func(k tiles.Key, d directory, position int) {
		tile := placedTile{k, result.size + int64(result.frame), p.Length(k)}
		putNumber(d[tagTileOffsets].values[position*f.offsetBytes:], f.offsetBytes, tile.offset)
		order.PutUint32(d[tagTileByteCounts].values[position*4:], uint32(tile.length))
		result.tiles = append(result.tiles, tile)
		result.size += int64(tile.length + 2*result.frame)
	}
	// The smallest overview comes first, and all that belongs to one place lies together.
	for level := p.Overviews; level >= 0; level-- {
		for index := range p.Count(level) {
			for group := range p.Groups() {
				add(tiles.Key{Level: level, Group: group, Index: index}, images[level], group*p.Count(level)+index)
			}
			if o.Mask {
				add(tiles.Key{Level: level, Group: p.MaskGroup(), Index: index}, masks[level], index)
			}
		}
	}
	result.header = f.header(preamble, directories)
	return result
}

func (f flavour) withTileLists(d directory, count int) directory {
	d[tagTileOffsets] = field{f.offsetType, make([]byte, count*f.offsetBytes)}
	d[tagTileByteCounts] = field{typeLong, make([]byte, count*4)}
	return d
}

// Bits of the subfile type.
const (
	isOverview = 1
	isMask     = 4
)

func imageDirectory(tags directory, p *tiles.Pyramid, level int) directory {
	if level == 0 {
		return maps.Clone(tags)
	}
	d := tags.only(tagBitsPerSample, tagCompression, tagPhotometric, tagSamplesPerPixel, tagPlanar, tagPredictor,
		tagColourMap, tagTileWidth, tagTileLength, tagExtraSamples, tagSampleFormat, tagNoData)
	size := p.LevelSize(level)
	d[tagSubfileType], d[tagWidth], d[tagLength] = long(isOverview), long(size.X), long(size.Y)
	return d
}

func maskDirectory(tags directory, p *tiles.Pyramid, level int) directory {
	const transparency, contiguous = 4, 1
	d, size := tags.only(tagCompression, tagTileWidth, tagTileLength), p.LevelSize(level)
	d[tagSubfileType], d[tagWidth], d[tagLength] = long(isMask|isOverview*min(level, 1)), long(size.X), long(size.Y)
	d[tagBitsPerSample], d[tagSamplesPerPixel] = short(1), short(1)
	d[tagPhotometric], d[tagPlanar] = short(transparency), short(contiguous)
	return d
}
