// Takes PostgreSQL's advisory locks on one connection, which is named after its thread.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"sync"
	"time"

	"drivers/protocol"

	"github.com/jackc/pgx/v5/pgconn"
)

const lockTimedOut = "55P03"

type driver struct {
	turn       sync.Mutex
	connection *pgconn.PgConn
	depth      int
	// It is closed when the hold that is being pinged ends.
	released chan struct{}
}

func (d *driver) connect() (err error) {
	address := "postgres://leaseline@127.0.0.1:" + os.Getenv("LOCK_PORTS") + "/postgres?sslmode=disable"
	d.connection, err = pgconn.Connect(context.Background(), address+"&application_name="+os.Getenv("LOCK_CLIENT"))
	return err
}

// The statements are one transaction, so a pooler runs them in one session. The last one answers.
func (d *driver) ask(statements string) (bool, error) {
	d.turn.Lock()
	defer d.turn.Unlock()
	if d.connection == nil {
		return false, errors.New("there is no connection")
	}
	results, err := d.connection.Exec(context.Background(), statements).ReadAll()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == lockTimedOut {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return string(results[len(results)-1].Rows[0][0]) == "t", nil
}

func (d *driver) lock(number string) (bool, error) {
	// A pool tests a connection before it lends it.
	if d.depth == 0 && (d.connection == nil || d.connection.CheckConn() != nil) {
		if err := d.connect(); err != nil {
			return false, err
		}
	}
	wait, isBounded := protocol.Setting("WAIT")
	statements := fmt.Sprintf("SET LOCAL lock_timeout = %d; SELECT true FROM pg_advisory_lock(%s)", wait.Milliseconds(), number)
	if isBounded && wait == 0 {
		statements = "SELECT pg_try_advisory_lock(" + number + ")"
	}
	granted, err := d.ask(statements)
	if !granted {
		return false, err
	}
	if d.depth++; d.depth == 1 {
		d.released = make(chan struct{})
		go d.ping(number, d.released)
	}
	return true, nil
}

func (d *driver) check(number string) (bool, error) {
	return d.ask("SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted" +
		" AND pid = pg_backend_pid() AND objid = " + number + "::oid)")
}

func (d *driver) ping(number string, released chan struct{}) {
	for os.Getenv("LOCK_WATCHDOG") == "true" {
		select {
		case <-released:
			return
		case <-time.After(protocol.SettingOr("RENEW_EVERY", 10*time.Second)):
		}
		if holds, _ := d.check(number); !holds {
			protocol.ReportLoss()
			return
		}
	}
}

func (d *driver) unlock(number string) (bool, error) {
	if d.depth == 1 {
		close(d.released)
	}
	d.depth = max(d.depth-1, 0)
	return d.ask("SELECT pg_advisory_unlock(" + number + ")")
}

func main() {
	var locks driver
	if err := locks.connect(); err != nil {
		log.Fatal(err)
	}
	protocol.Serve(func(verb, key, _ string) (bool, error) {
		number := "hashtext('" + key + "')"
		switch verb {
		case "lock":
			return locks.lock(number)
		case "check":
			return locks.check(number)
		default:
			return locks.unlock(number)
		}
	})
}
