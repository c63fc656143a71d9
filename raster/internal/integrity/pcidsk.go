package integrity

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"
	"strings"

	"pcraster/internal/gdal"
	"pcraster/internal/redact"
	"pcraster/internal/vfs"
)

// A PCIDSK file is counted in blocks from 1, and most of its numbers are text.
const (
	pcidskBlock         = 512
	pcidskSegmentHeader = 1024
)

// pcidskSegment is where the data of a segment lies.
type pcidskSegment struct {
	name       string
	start, end int64
}

// pcidskBytes returns where the last data of a file ends. The size in
// its header will not do: that includes the room which is set aside for more tiles.
func pcidskBytes(file *os.File) float64 {
	read := func(start, end int64) []byte {
		data, _ := io.ReadAll(io.NewSectionReader(file, start, end-start)) // a cut shows in the result
		return data
	}
	header := read(0, pcidskBlock)
	extent := func(start, length int64) (from, to int64) {
		return (start - 1) * pcidskBlock, (start - 1 + length) * pcidskBlock
	}
	if len(header) < pcidskBlock {
		return pcidskBlock
	}
	_, end := extent(textNumber(header, 304, 16), textNumber(header, 320, 16)) // the channels that have no tiles
	// FILE says that each channel is tiled, or has a file of its own.
	if string(header[360:364]) == "FILE" {
		end = 0
	}
	pointers := read(extent(textNumber(header, 440, 16), textNumber(header, 456, 8)))

	const pointerBytes = 32
	segments := map[int64]pcidskSegment{}
	for at := 0; at+pointerBytes <= len(pointers); at += pointerBytes {
		if isActive := pointers[at] == 'A' || pointers[at] == 'L'; isActive {
			from, to := extent(textNumber(pointers, at+12, 11), textNumber(pointers, at+23, 9))
			name := strings.TrimSpace(string(pointers[at+4 : at+12]))
			segments[int64(at/pointerBytes+1)] = pcidskSegment{name, from + pcidskSegmentHeader, to}
		}
	}
	for _, s := range segments {
		end = max(end, s.start)
		switch s.name {
		case "TileDir":
			end = max(end, endOfBinaryTiles(read(s.start, s.end), segments))
		case "SysBMDir":
			end = max(end, endOfTextTiles(read(s.start, s.end), segments))
		case "TileData", "SysBData": // the directory says how much of it is used
		default:
			end = max(end, s.end)
		}
	}
	return float64(end - pcidskBlock + 1) // writers need not pad the last block
}

// checkChannelFiles finds a cut one among the raw files, such as in.001, in which channels can lie.
func checkChannelFiles(dataset *gdal.Dataset, files []string) error {
	for _, file := range files[1:] {
		channel, err := strconv.Atoi(strings.TrimPrefix(path.Ext(file), "."))
		if err != nil || channel < 1 || channel > dataset.BandCount() {
			continue
		}
		stored, err := dataset.Band(channel).Type()
		if err != nil {
			return err
		}
		want := int64(dataset.Size().X) * int64(dataset.Size().Y) * int64(stored.Size())
		if size, _, _ := vfs.Config().Stat(file); size < want {
			return fmt.Errorf("%s is truncated: it needs %d bytes, and has %d", path.Base(redact.Name(file)), want, size)
		}
	}
	return nil
}

// textNumber returns 0 for a field that is blank or missing.
func textNumber(data []byte, at, length int) int64 {
	if at < 0 || at+length > len(data) {
		return 0
	}
	n, _ := strconv.ParseInt(strings.TrimSpace(string(data[at:at+length])), 10, 64)
	return n
}

// endOfBinaryTiles reads a directory of layers, each of which is a run in one list of blocks.
func endOfBinaryTiles(directory []byte, segments map[int64]pcidskSegment) (end int64) {
	const layerBytes, tilingBytes, entryBytes = 18, 38, 6
	if len(directory) < pcidskBlock {
		return 0
	}
	var order binary.ByteOrder = binary.LittleEndian
	if directory[pcidskBlock-3] == 'B' {
		order = binary.BigEndian
	}
	layers, blockBytes := int64(order.Uint32(directory[10:])), int64(order.Uint32(directory[14:]))
	list := pcidskBlock + layers*(layerBytes+tilingBytes) + layerBytes // the last layer is that of free blocks
	if list > int64(len(directory)) {
		return 0
	}
	for i := range layers {
		layer := directory[pcidskBlock+i*layerBytes:]
		at := list + int64(order.Uint32(layer[2:]))*entryBytes
		blocks, left := order.Uint32(layer[6:]), int64(order.Uint64(layer[10:]))
		for ; blocks > 0 && left > 0 && at+entryBytes <= int64(len(directory)); blocks-- {
			if s, found := segments[int64(order.Uint16(directory[at:]))]; found {
				end = max(end, s.start+int64(order.Uint32(directory[at+2:]))*blockBytes+min(left, blockBytes))
			}
			at, left = at+entryBytes, left-blockBytes
		}
	}
	return end
}

// endOfTextTiles reads the older directory, in which each layer is a chain of blocks.
func endOfTextTiles(directory []byte, segments map[int64]pcidskSegment) (end int64) {
	const entryBytes, layerBytes, blockBytes = 28, 24, 8192
	layers, blocks := int(textNumber(directory, 10, 8)), int(textNumber(directory, 18, 8))
	unseen := min(blocks, len(directory)/entryBytes) // so that a damaged chain ends
	for i := range min(layers, len(directory)/layerBytes) {
		layer := pcidskBlock + blocks*entryBytes + i*layerBytes
		block, left := textNumber(directory, layer+4, 8), textNumber(directory, layer+12, 12)
		for ; block >= 0 && left > 0 && unseen > 0; unseen-- {
			at := pcidskBlock + int(block)*entryBytes
			if s, found := segments[textNumber(directory, at, 4)]; found {
				end = max(end, s.start+textNumber(directory, at+4, 8)*blockBytes+min(left, blockBytes))
			}
			block, left = textNumber(directory, at+20, 8), left-blockBytes
		}
	}
	return end
}
