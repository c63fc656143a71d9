package product

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pcraster/bands"
)

// sentinel2COGs is a Sentinel-2 scene as catalogues serve it: a GeoTIFF for each band, and a STAC item.
var sentinel2COGs = sensor{marks: itemName.FindString, manifest: true, among: holdsCOGs, read: readCOGs}

var (
	itemName = regexp.MustCompile(`^(S2[A-D]_\w*L(2A|1C)\w*|item|stac)\.json$`)
	bareBand = regexp.MustCompile(`^B(0[1-9]|1[0-2]|8A)\.(tif|jp2)$`)
	// cogName gives the layer of a file under its short name or its original one.
	cogName = regexp.MustCompile(`(?:^|_)(B\d[\dA]|SCL)(?:_\d\dm)?\.tiff?$`)
)

func holdsCOGs(names []string) bool {
	isOwnItem := func(name string) bool { return strings.HasPrefix(name, "S2") && itemName.MatchString(name) }
	isOwnBand := func(name string) bool { return strings.Contains(name, "B8A") || strings.Contains(name, "SCL") }
	return slices.ContainsFunc(names, cogName.MatchString) && !slices.ContainsFunc(names, mtdName.MatchString) &&
		(slices.ContainsFunc(names, isOwnItem) || slices.ContainsFunc(names, isOwnBand))
}

// stacItem is the part of a STAC item that we need.
type stacItem struct {
	Properties struct {
		Time        string `json:"datetime"`
		ProductType string `json:"s2:product_type"`
		Baseline    string `json:"s2:processing_baseline"`
		OldBaseline string `json:"sentinel:processing_baseline"`
		Applied     bool   `json:"earthsearch:boa_offset_applied"`
		OldApplied  bool   `json:"sentinel:boa_offset_applied"`
	} `json:"properties"`
	Assets map[string]stacAsset `json:"assets"`
}

type stacAsset struct {
	Address string   `json:"href"`
	Scale   *float64 `json:"raster:scale"`
	Offset  *float64 `json:"raster:offset"`
	Bands   []struct {
		Scale  *float64 `json:"scale"`
		Offset *float64 `json:"offset"`
	} `json:"raster:bands"`
}

// assetOf returns a layer's asset, and the names that its file may have beside the item.
func (item *stacItem) assetOf(layer string) (stacAsset, []string) {
	for _, key := range slices.Sorted(maps.Keys(item.Assets)) {
		address, _, _ := strings.Cut(item.Assets[key].Address, "?")
		if m := cogName.FindStringSubmatch(path.Base(address)); m != nil && m[1] == layer {
			return item.Assets[key], []string{path.Base(address), layer + ".tif", key + ".tif"}
		}
	}
	return stacAsset{}, []string{layer + ".tif"}
}

// factorsOf returns an asset's scale and offset. Earth Search lists an offset even where it has taken that out of the pixels.
func (item *stacItem) factorsOf(a stacAsset) (scale, offset float64, err error) {
	if len(a.Bands) > 0 {
		a.Scale, a.Offset = cmp.Or(a.Scale, a.Bands[0].Scale), cmp.Or(a.Offset, a.Bands[0].Offset)
	}
	scale = 1e-4
	if a.Scale != nil {
		scale = *a.Scale
	}
	const firstWithOffset = 4
	baseline, noBaseline := strconv.ParseFloat(cmp.Or(item.Properties.Baseline, item.Properties.OldBaseline), 64)
	switch {
	case !(scale > 0):
		return 0, 0, fmt.Errorf("it gives a scale of %g", scale)
	case item.Properties.Applied || item.Properties.OldApplied:
		return scale, 0, nil
	case a.Offset != nil:
		return scale, *a.Offset, nil
	case noBaseline != nil:
		return 0, 0, errors.New("it gives neither the bands' offset nor the processing baseline; " +
			"give the band files instead, for their stored values")
	case baseline >= firstWithOffset:
		return scale, -1000 * scale, nil
	}
	return scale, 0, nil
}

func readCOGs(folder fs.FS, name string) (*Product, error) {
	text, err := readManifest(folder, name)
	if err != nil {
		return nil, err
	}
	var item stacItem
	if err := json.Unmarshal([]byte(text), &item); err != nil {
		return nil, fmt.Errorf("it is cut short or damaged: %w", err)
	}
	p, isLevel1 := &Product{Kind: "Sentinel-2 L2A"}, strings.Contains(name+item.Properties.ProductType, "1C")
	p.Date, _, _ = strings.Cut(item.Properties.Time, "T")
	for _, identity := range msi {
		asset, files := item.assetOf(identity.Name)
		file, found := firstPresent(folder, files...)
		if !found && identity.Name == "B10" {
			continue // Level 2 has none
		}
		b := Band{Identity: identity, File: file, Scale: 1, Fill: bands.Some(0), Saturated: bands.Some(65535)}
		if found {
			b.Scale, b.Offset, err = item.factorsOf(asset)
		}
		if err = cmp.Or(err, checkInside(file)); err != nil {
			return nil, err
		}
		p.Bands = append(p.Bands, b)
	}
	if i := slices.IndexFunc(p.Bands, func(b Band) bool { return b.Offset != 0 }); i >= 0 {
		p.Remarks = append(p.Remarks, fmt.Sprintf("its STAC item gives the offset of %g", p.Bands[i].Offset))
	}
	if isLevel1 {
		p.Kind, p.Remarks = "Sentinel-2 L1C", append(p.Remarks, noCloudLayer)
		return p, p.leaveOutAbsent(folder)
	}
	_, files := item.assetOf("SCL")
	scl, _ := firstPresent(folder, files...)
	p.Quality = sceneClasses(scl)
	return p, cmp.Or(checkInside(scl), p.leaveOutAbsent(folder))
}
