package main

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

func peakMegabytes(ended *os.ProcessState) float64 {
	usage, _ := ended.SysUsage().(*syscall.Rusage)
	return float64(usage.Maxrss) / 1024
}

// cpuSeconds sums the scheduler's count for each thread, which is finer than the process's ticks.
func cpuSeconds(pid int) (seconds float64) {
	threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	check(err)
	for _, path := range threads {
		var nanoseconds float64
		text, err := os.ReadFile(path)
		check(err)
		_, err = fmt.Sscan(string(text), &nanoseconds)
		check(err)
		seconds += nanoseconds / 1e9
	}
	return seconds
}
