package gdal

// #include <gdal.h>
import "C"

// HasAlpha reports whether the band's mask is an alpha band of its dataset.
func (b Band) HasAlpha() (has bool) {
	b.config.listen(func() { has = C.GDALGetMaskFlags(b.c())&C.GMF_ALPHA != 0 })
	return has
}
