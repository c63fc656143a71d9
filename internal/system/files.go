package system

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// IsExhausted reports whether an error is a lack of disk space or of open files.
func IsExhausted(err error) bool {
	lacks := []error{unix.ENOSPC, unix.EDQUOT, unix.EFBIG, unix.EMFILE, unix.ENFILE}
	return slices.ContainsFunc(lacks, func(lack error) bool { return errors.Is(err, lack) })
}

// SpareFiles returns how many more files the process can open, counting no further than most.
func SpareFiles(most int) (spare int) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil || limit.Cur > 1<<18 {
		return most
	}
	// Descriptors are given out from the bottom, so the free ones are soonest found from the top.
	for fd := int(limit.Cur) - 1; fd >= 0 && spare < most; fd-- {
		if _, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err != nil {
			spare++
		}
	}
	return spare
}
