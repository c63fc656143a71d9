package gdal

/*
#include <gdal.h>
#include <ogr_api.h>
*/
import "C"

// VectorLayers returns the names of a file's vector layers and tables, or none if it is no vector file.
func (config Config) VectorLayers(name string) (names []string) {
	var s cStrings
	defer s.free()
	config.listen(func() {
		// The GML driver would leave a file beside its input.
		dataset := C.GDALOpenEx(s.add(name), C.GDAL_OF_VECTOR, nil, s.list([]string{"@WRITE_GFS=NO"}), nil)
		if dataset == nil {
			return
		}
		for i := range C.GDALDatasetGetLayerCount(dataset) {
			names = append(names, C.GoString(C.OGR_L_GetName(C.GDALDatasetGetLayer(dataset, i))))
		}
		C.GDALReleaseDataset(dataset)
	})
	return names
}
