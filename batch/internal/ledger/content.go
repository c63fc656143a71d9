package ledger

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"

	"pcraster/internal/sidefile"
)

// HoldsWork reports whether anything would be lost with a file. Overviews and statistics are made again on demand.
func HoldsWork(name string) bool {
	info, err := os.Stat(name)
	switch {
	case err != nil, info.Size() == 0, sidefile.IsDerived(name):
		return false
	case isAuxiliary(name):
		facts, err := readAuxiliary(name)
		return err != nil || len(facts) > 0
	}
	return true
}

// checksum is a CRC, which costs little beside reading the file. It has only to notice honest edits.
func checksum(name string) (string, error) {
	sum := crc32.NewIEEE()
	if isAuxiliary(name) {
		if facts, err := readAuxiliary(name); err == nil {
			_, _ = fmt.Fprint(sum, facts)
			return fmt.Sprintf("%08x", sum.Sum32()), nil
		}
	}
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%08x", sum.Sum32()), err
}

func hasChecksum(name, want string) bool {
	sum, err := checksum(name)
	return err == nil && sum == want
}

// HaveSameContent compares two files by size and checksum.
func HaveSameContent(name, other string) bool {
	if Describe(name).Bytes != Describe(other).Bytes {
		return false
	}
	sum, err := checksum(other)
	return err == nil && hasChecksum(name, sum)
}
