package gdal

// #include <gdal.h>
import "C"

// HasJointNoData reports whether the band's mask hides the pixels that match the file's NODATA_VALUES in all bands.
func (b Band) HasJointNoData() (has bool) {
	b.config.listen(func() { has = C.GDALGetMaskFlags(b.c()) == C.GMF_PER_DATASET|C.GMF_NODATA })
	return has
}

// HasHalfFloats reports whether a band of floats stores them in 16 bits.
func (b Band) HasHalfFloats() bool {
	return C.GDALGetDataTypeSizeBytes(C.GDALGetRasterDataType(b.c())) == 2 || b.metadataItem("IMAGE_STRUCTURE", "NBITS") == "16"
}
