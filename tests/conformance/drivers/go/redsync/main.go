// Makes redsync's lock calls. The protocol is described in real/driver.rs.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	client "github.com/redis/go-redis/v9"
)

func setting(name string) (int, bool) {
	number, err := strconv.Atoi(os.Getenv("LOCK_" + name))
	return number, err == nil
}

func options(owner string) []redsync.Option {
	chosen := []redsync.Option{redsync.WithGenValueFunc(func() (string, error) { return owner, nil })}
	if lease, ok := setting("LEASE"); ok {
		chosen = append(chosen, redsync.WithExpiry(time.Duration(lease)*time.Millisecond))
	}
	if gap, ok := setting("RETRY"); ok {
		chosen = append(chosen, redsync.WithRetryDelay(time.Duration(gap)*time.Millisecond))
	}
	if tries, ok := setting("TRIES"); ok {
		chosen = append(chosen, redsync.WithTries(tries))
	}
	return chosen
}

func unlockElsewhere(mutex *redsync.Mutex) (ok bool, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		ok, err = mutex.Unlock()
	}()
	<-done
	return ok, err
}

func call(mutex *redsync.Mutex, verb string) (bool, error) {
	switch verb {
	case "unlock":
		return mutex.Unlock()
	case "unlock-elsewhere":
		return unlockElsewhere(mutex)
	}
	err := mutex.Lock()
	return err == nil, err
}

func main() {
	name := os.Getenv("LOCK_CLIENT")
	var pools []redis.Pool
	for _, port := range strings.Split(os.Getenv("LOCK_PORTS"), ",") {
		// By default go-redis ignores the deadline that redsync gives each node, and adds retries of its own.
		node := client.NewClient(&client.Options{
			Addr:                  "127.0.0.1:" + port,
			ContextTimeoutEnabled: true, MaxRetries: -1, DialerRetries: 1,
			// An unlock has no deadline, so it waits this long, which is the recipe's timeout.
			ReadTimeout: 3 * time.Second,
		})
		pools = append(pools, goredis.NewPool(node))
	}
	locks := redsync.New(pools...)
	mutex := locks.NewMutex("warm-up:" + name)
	for _, verb := range []string{"lock", "unlock"} {
		if ok, err := call(mutex, verb); !ok {
			log.Fatal(err)
		}
	}
	fmt.Println("0 ready")
	for input := bufio.NewScanner(os.Stdin); input.Scan(); {
		words := strings.Fields(input.Text())
		if words[1] == "lock" {
			mutex = locks.NewMutex(words[2], options(words[3])...)
		}
		if ok, err := call(mutex, words[1]); ok {
			fmt.Println("0 yes")
		} else {
			log.Print(err)
			fmt.Println("0 no")
		}
	}
}
