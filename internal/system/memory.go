package system

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// MemoryLimit returns the bytes that the process's container or control group allows, or a huge number.
var MemoryLimit = sync.OnceValue(func() int64 { return memoryLimit(os.DirFS("/")) })

// memoryLimit takes the lowest limit from the process's group up. That also finds
// the limit of a container which sees the host's path but only its own group.
func memoryLimit(root fs.FS) int64 {
	limit := int64(math.MaxInt64)
	groups, _ := fs.ReadFile(root, "proc/self/cgroup") // absent on other systems
	for line := range strings.Lines(string(groups)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		mount, file := "sys/fs/cgroup", "memory.max"
		switch {
		case len(fields) < 3:
			continue
		case slices.Contains(strings.Split(fields[1], ","), "memory"): // version 1
			mount, file = "sys/fs/cgroup/memory", "memory.limit_in_bytes"
		case fields[1] != "":
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			text, _ := fs.ReadFile(root, path.Join(mount, group, file))
			if bytes, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && bytes > 0 {
				limit = min(limit, bytes)
			}
			if group == "/" {
				break
			}
		}
	}
	return limit
}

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
