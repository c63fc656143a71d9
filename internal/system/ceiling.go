package system

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"

	"golang.org/x/sys/unix"
)

// CheckMemory returns an error if the process can never take so many more bytes. Go cannot recover from an allocation that fails.
func CheckMemory(bytes int64) error {
	most, limit := MemoryLimit(), "its container allows"
	if all := kibibytes("/proc/meminfo", "MemTotal") + kibibytes("/proc/meminfo", "SwapTotal"); all > 0 && all < most {
		most, limit = all, "the machine has"
	}
	var space unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &space) == nil && space.Cur < math.MaxInt64 {
		if left := max(0, int64(space.Cur)-kibibytes("/proc/self/status", "VmSize")); left < most {
			most, limit = left, "ulimit -v leaves"
		}
	}
	if bytes > most {
		return fmt.Errorf("it needs about %d MiB of memory, and %s %d MiB", bytes>>20, limit, most>>20)
	}
	return nil
}

// kibibytes returns in bytes a line such as "MemTotal: 8 kB", or 0 on other systems than Linux.
func kibibytes(file, key string) int64 {
	text, _ := os.ReadFile(file)
	m := regexp.MustCompile(`(?m)^` + key + `:\s*(\d+) kB`).FindSubmatch(text)
	if m == nil {
		return 0
	}
	n, _ := strconv.ParseInt(string(m[1]), 10, 64)
	return n << 10
}
