// Package integrity finds the cut files that GDAL accepts, reading zeros or doing without them.
package integrity

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/vfs"
	"pcraster/raster/internal/envi"
)

// CheckENVI checks an ENVI file's header, and the length of its data. files are those that GDAL lists.
func CheckENVI(dataset *gdal.Dataset, files []string) error {
	for _, file := range files {
		if strings.EqualFold(path.Ext(file), ".hdr") {
			if err := checkENVIHeader(dataset, file); err != nil {
				return damaged(file, err)
			}
		}
	}
	return checkLength(files[0], envi.HeaderOf(dataset).FileBytes(dataset))
}

// CheckNetCDF checks the length of a local file in one of netCDF's classic formats. netCDF-4 checks itself.
func CheckNetCDF(_ *gdal.Dataset, files []string) error {
	return CheckArrays(files[0])
}

// CheckArrays is [CheckNetCDF] for a file of any format that holds cubes.
func CheckArrays(name string) error { return checkLocal(name, classicNetCDFBytes) }

// CheckPCIDSK checks the length of a local PCIDSK file, and of those that hold its channels.
func CheckPCIDSK(dataset *gdal.Dataset, files []string) error {
	return cmp.Or(checkChannelFiles(dataset, files), checkLocal(files[0], pcidskBytes))
}

func checkLocal(name string, declaredBytes func(*os.File) float64) error {
	if file, err := os.Open(name); err == nil {
		defer func() { _ = file.Close() }()
		return checkLength(name, declaredBytes(file))
	}
	return nil
}

func checkLength(name string, want float64) error {
	if size, _, exists := vfs.Config().Stat(name); exists && float64(size) < want {
		return fmt.Errorf("it is truncated: its header describes %.0f bytes, and it has %d", want, size)
	}
	return nil
}

// classicNetCDFBytes returns where the last variable of a CDF-1 or CDF-2 file ends, or 0.
func classicNetCDFBytes(file *os.File) (end float64) {
	r := bufio.NewReader(file)
	var err error
	word := func() (n uint32) {
		if err == nil {
			err = binary.Read(r, binary.BigEndian, &n)
		}
		return n
	}
	skip := func(bytes int64) { _, _ = io.CopyN(io.Discard, r, (bytes+3)&^3) }
	each := func(item func()) { // of a list, whose items start with their names
		word()
		for n := word(); n > 0 && err == nil; n-- {
			skip(int64(word()))
			item()
		}
	}
	typeSize := func() int64 { return [...]int64{0, 1, 1, 2, 4, 4, 8, 0}[word()%8] }
	attribute := func() { skip(typeSize() * int64(word())) }

	magic, records := word(), float64(int32(word())) // -1 while streaming
	if magic != 0x43444601 && magic != 0x43444602 {
		return 0
	}
	var dimensions []float64
	var recordBytes, lastRecordEnd float64
	each(func() { dimensions = append(dimensions, float64(word())) })
	each(attribute)
	each(func() {
		values, isRecord := 1.0, false
		for n := word(); n > 0 && err == nil; n-- {
			if id := int(word()); id < len(dimensions) && dimensions[id] > 0 {
				values *= dimensions[id]
			} else {
				isRecord = true
			}
		}
		each(attribute)
		bytes := values * float64(typeSize())
		word()
		begin := float64(word())
		if magic&0xff == 2 {
			begin = begin*(1<<32) + float64(word())
		}
		if isRecord {
			recordBytes, lastRecordEnd = recordBytes+bytes, max(lastRecordEnd, begin+bytes)
		} else {
			end = max(end, begin+bytes)
		}
	})
	if err != nil {
		return 0
	}
	if records > 0 {
		end = max(end, lastRecordEnd+(records-1)*recordBytes)
	}
	return end
}
