// Only the runtime's SIGURG can stop a goroutine whose loop has no call. This is both a program,
// and a library for plugin_host.c.
package main

/*
#include <stdlib.h>

// Go's code is not counted. With this work in libc, `count` has a reason to run the program.
static void draw_numbers(void) {
	for (int i = 0; i < 4000000; i++)
		random();
}
*/
import "C"
import (
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

func cpuSeconds() float64 {
	var usage syscall.Rusage
	syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}

//export run
func run(seconds C.double) {
	C.draw_numbers()
	var stop int32
	defer atomic.StoreInt32(&stop, 1)
	go func() {
		for atomic.LoadInt32(&stop) == 0 {
		}
	}()
	for end := cpuSeconds() + float64(seconds); cpuSeconds() < end; {
		time.Sleep(10 * time.Millisecond)
		runtime.GC()
	}
}

func main() {
	run(0.5)
}
