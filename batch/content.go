package batch

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"sync"

	"pcraster/internal/system"
)

// holdsWork reports whether anything would be lost with a file. Overviews and statistics are made again on demand.
func holdsWork(name string) bool {
	info, err := os.Stat(name)
	switch {
	case err != nil, info.Size() == 0:
		return false
	case strings.HasSuffix(strings.TrimSuffix(name, auxiliaryEnding), ".ovr"), strings.HasSuffix(name, ".rrd"):
		return false
	case isAuxiliary(name):
		facts, err := readAuxiliary(name)
		return err != nil || len(facts) > 0
	}
	return true
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

// checksum is a CRC, which costs little beside reading the file. It has only to notice honest edits.
func checksum(name string) (string, error) {
	sum := crc32.NewIEEE()
	if isAuxiliary(name) {
		if facts, err := readAuxiliary(name); err == nil {
			_, _ = fmt.Fprint(sum, facts)
			return fmt.Sprintf("%08x", sum.Sum32()), nil
		}
	}
	file, err := system.Open(name, os.O_RDONLY, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	_, err = io.CopyBuffer(sum, struct{ io.Reader }{file}, buffer[:]) // a bare file would bring its own buffer
	return fmt.Sprintf("%08x", sum.Sum32()), err
}

func hasChecksum(name, want string) bool {
	sum, err := checksum(name)
	return err == nil && sum == want
}

func haveSameContent(name, other string) bool {
	if describeFile(name).Bytes != describeFile(other).Bytes {
		return false
	}
	sum, err := checksum(other)
	return err == nil && hasChecksum(name, sum)
}
