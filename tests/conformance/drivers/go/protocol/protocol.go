// Package protocol is the harness's side of a Go driver, as real/driver.rs describes it.
package protocol

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"
)

// Setting returns a length of time, and whether the scenario sets it.
func Setting(name string) (time.Duration, bool) {
	milliseconds, err := strconv.Atoi(os.Getenv("LOCK_" + name))
	return time.Duration(milliseconds) * time.Millisecond, err == nil
}

// SettingOr is for a library that has no default of its own.
func SettingOr(name string, usual time.Duration) time.Duration {
	if length, ok := Setting(name); ok {
		return length
	}
	return usual
}

// ReportLoss tells the job that its lock is gone.
func ReportLoss() {
	fmt.Println("0 lost")
}

// Answer is what a call says that has agreed, has refused or has failed.
func Answer(agreed bool, err error) string {
	if err != nil {
		log.Print(err)
		return "error"
	} else if agreed {
		return "yes"
	}
	return "no"
}

// Serve makes one thread's calls until the harness ends.
func Serve(call func(verb, key, owner string) (bool, error)) {
	log.SetFlags(log.Lmicroseconds)
	fmt.Println("0 ready")
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		words := strings.Fields(input.Text())
		fmt.Println("0", Answer(call(words[1], words[2], words[3])))
	}
}
