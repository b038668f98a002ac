//go:build !linux

package main

import (
	"errors"
	"os"
)

var errNotLinux = errors.New("the benchmark measures memory and CPU on Linux only")

func peakMegabytes(*os.ProcessState) float64 {
	check(errNotLinux)
	return 0
}

func cpuSeconds(int) float64 {
	check(errNotLinux)
	return 0
}
