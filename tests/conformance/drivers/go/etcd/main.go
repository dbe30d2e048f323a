// Makes the calls of etcd's concurrency.Mutex, with a session for each lock call.
// The protocol is described in real/driver.rs.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"drivers/protocol"

	etcd "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/client/v3/concurrency"
)

// The client has no timeout of its own, so a call has one only if the scenario sets it.
func limitedBy(name string) (context.Context, context.CancelFunc) {
	if limit, ok := protocol.Setting(name); ok && limit > 0 {
		return context.WithTimeout(context.Background(), limit)
	}
	return context.WithCancel(context.Background())
}

type hold struct {
	session *concurrency.Session
	mutex   *concurrency.Mutex
}

type driver struct {
	client *etcd.Client
	input  *bufio.Scanner
	holds  []hold
}

func (d *driver) openSession() (*concurrency.Session, error) {
	if lease, ok := protocol.Setting("LEASE"); ok {
		// A TTL is in whole seconds, and 0 would mean the default.
		seconds := (lease + time.Second - 1) / time.Second
		return concurrency.NewSession(d.client, concurrency.WithTTL(int(seconds)))
	}
	return concurrency.NewSession(d.client)
}

func acquire(mutex *concurrency.Mutex) error {
	ctx, cancel := limitedBy("WAIT")
	defer cancel()
	if wait, ok := protocol.Setting("WAIT"); ok && wait == 0 {
		return mutex.TryLock(ctx)
	}
	return mutex.Lock(ctx)
}

func (d *driver) lock(key, owner string) (string, error) {
	session, err := d.openSession()
	if err != nil {
		return "error", err
	}
	go func() {
		<-session.Done()
		log.Printf("the session of %s is done", owner)
	}()
	fmt.Printf("0 owner %x\n", session.Lease())
	d.input.Scan()
	mutex := concurrency.NewMutex(session, key)
	err = acquire(mutex)
	if errors.Is(err, concurrency.ErrLocked) || errors.Is(err, context.DeadlineExceeded) {
		return "no", session.Close()
	} else if err != nil {
		return "error", errors.Join(err, session.Close())
	}
	d.holds = append(d.holds, hold{session, mutex})
	// The fencing token is the revision that created the key.
	ownership := mutex.IsOwner()
	return fmt.Sprint("yes ", ownership.GetCompare().GetCreateRevision()), nil
}

func (d *driver) check() (string, error) {
	ctx, cancel := limitedBy("TIMEOUT")
	defer cancel()
	reply, err := d.client.Txn(ctx).If(d.holds[len(d.holds)-1].mutex.IsOwner()).Commit()
	if err != nil {
		return "error", err
	} else if !reply.Succeeded {
		return "no", nil
	}
	return "yes", nil
}

// Unlock does not tell whether the key was still there, but closing a session that has expired fails.
func (d *driver) unlock() (string, error) {
	ctx, cancel := limitedBy("TIMEOUT")
	defer cancel()
	latest := d.holds[len(d.holds)-1]
	d.holds = d.holds[:len(d.holds)-1]
	if err := errors.Join(latest.mutex.Unlock(ctx), latest.session.Close()); err != nil {
		return "error", err
	}
	return "yes", nil
}

func (d *driver) call(verb, key, owner string) (string, error) {
	switch {
	case verb == "lock":
		return d.lock(key, owner)
	case len(d.holds) == 0:
		return "error", errors.New("there is no session")
	case verb == "check":
		return d.check()
	default:
		return d.unlock()
	}
}

func main() {
	log.SetFlags(log.Lmicroseconds)
	var endpoints []string
	for _, port := range strings.Split(os.Getenv("LOCK_PORTS"), ",") {
		endpoints = append(endpoints, "127.0.0.1:"+port)
	}
	client, err := etcd.New(etcd.Config{Endpoints: endpoints})
	if err != nil {
		log.Fatal(err)
	}
	// Requests go to the members in turn, so this connects to them all.
	for range 3 * len(endpoints) {
		if _, err := client.Put(context.Background(), "warm-up", ""); err != nil {
			log.Fatal(err)
		}
	}
	locks := driver{client: client, input: bufio.NewScanner(os.Stdin)}
	fmt.Println("0 ready")
	for locks.input.Scan() {
		words := strings.Fields(locks.input.Text())
		reply, err := locks.call(words[1], words[2], words[3])
		if err != nil {
			log.Print(err)
		}
		fmt.Println("0", reply)
	}
}
