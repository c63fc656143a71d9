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

static long long blockOffset(GDALRasterBandH band, int x, int y) { return blockItem(band, "OFFSET", x, y); }
static long long blockSize(GDALRasterBandH band, int x, int y) { return blockItem(band, "SIZE", x, y); }
*/
import "C"

import (
	"image"
)

// BlockPlace returns where a GeoTIFF stores the block in that column and row of blocks, or zeros if it does not.
func (b Band) BlockPlace(block image.Point) (offset, size int64) {
	x, y := C.int(block.X), C.int(block.Y)
	quietly(func() { offset, size = int64(C.blockOffset(b.c(), x, y)), int64(C.blockSize(b.c(), x, y)) })
	return offset, size
}
