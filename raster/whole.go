package raster

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"pcraster/internal/gdal"
)

// checkWhole finds a cut file in the formats whose missing part GDAL reads as zeros, with success.
func checkWhole(dataset *gdal.Dataset, files []string) error {
	if len(files) == 0 {
		return nil
	}
	var want float64
	switch dataset.Driver().Description() {
	case "ENVI":
		want = enviHeaderOf(dataset).fileBytes(dataset)
	case "netCDF":
		want = fromHeader(files[0], classicNetCDFBytes)
	case "PCIDSK":
		if err := checkChannelFiles(dataset, files); err != nil {
			return err
		}
		want = pcidskBytes(files[0])
	default:
		return nil
	}
	if size, _, exists := readConfig().Stat(files[0]); exists && float64(size) < want {
		return fmt.Errorf("it is truncated: its header describes %.0f bytes, and it has %d", want, size)
	}
	return nil
}

// fromHeader returns the size that a local file declares, or 0.
func fromHeader(name string, declared func(*bufio.Reader) float64) float64 {
	file, err := os.Open(name)
	if err != nil {
		return 0
	}
	defer func() { _ = file.Close() }()
	return declared(bufio.NewReader(file))
}

// classicNetCDFBytes returns where the last variable of a CDF-1 or CDF-2 file ends. netCDF-4 checks itself.
func classicNetCDFBytes(r *bufio.Reader) (end float64) {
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
