package gdal

/*
#include <stdio.h>
#include <stdlib.h>
#include <gdal.h>

static long long blockItem(GDALRasterBandH band, const char *kind, int x, int y) {
	char key[48];
	snprintf(key, sizeof key, "BLOCK_%s_%d_%d", kind, x, y);
	const char *text = GDALGetMetadataItem(band, key, "TIFF");
	return text ? atoll(text) : 0;
}

static void placeBlocks(GDALRasterBandH band, int left, int top, int right, int bottom, long long *places) {
	for (int y = top; y < bottom; y++)
		for (int x = left; x < right; x++) {
			*places++ = blockItem(band, "OFFSET", x, y);
			*places++ = blockItem(band, "SIZE", x, y);
		}
}
*/
import "C"

import (
	"image"
	"unsafe"
)

// Place is where a GeoTIFF stores a block, or zeros if it does not.
type Place struct{ Offset, Size int64 }

// BlockPlaces returns the places of those columns and rows of blocks, in row order.
func (b Band) BlockPlaces(blocks image.Rectangle) []Place {
	places := make([]Place, blocks.Dx()*blocks.Dy())
	quietly(func() {
		C.placeBlocks(b.c(), C.int(blocks.Min.X), C.int(blocks.Min.Y), C.int(blocks.Max.X), C.int(blocks.Max.Y),
			(*C.longlong)(unsafe.Pointer(&places[0])))
	})
	return places
}

// BlockPlace returns the place of one block.
func (b Band) BlockPlace(block image.Point) (offset, size int64) {
	place := b.BlockPlaces(image.Rectangle{block, block.Add(image.Pt(1, 1))})[0]
	return place.Offset, place.Size
}
