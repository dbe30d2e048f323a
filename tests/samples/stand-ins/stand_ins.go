// Package sample is the application around a Go sample. Its calls go to the harness, as program.rs describes.
package sample

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
)

type Row struct {
	Value, Version int64
	Done           bool
}

type database struct{ isOpen bool }

type outside struct{}

var (
	db                  database
	services, sequencer outside
	input               = bufio.NewScanner(os.Stdin)
)

func ask(call string, arguments ...any) (string, error) {
	for _, argument := range arguments {
		call += fmt.Sprint(" | ", argument)
	}
	fmt.Println(call)
	if !input.Scan() {
		os.Exit(1)
	} else if input.Text() == "fail" {
		return "", errors.New("told to fail")
	}
	return input.Text(), nil
}

func tell(call string, arguments ...any) error {
	_, err := ask(call, arguments...)
	return err
}

func (d *database) Begin(isolation string) error {
	d.isOpen = true
	return tell("begin", isolation)
}

func (*database) Query(text string, arguments ...any) (Row, error) {
	answer, err := ask(text, arguments...)
	return Row{Value: 5, Version: 3, Done: answer == "done"}, err
}

func (*database) Update(text string, arguments ...any) (int64, error) {
	answer, err := ask(text, arguments...)
	if answer == "refused" {
		return 0, nil
	}
	return 1, err
}

func (d *database) Commit() error {
	d.isOpen = false
	return tell("commit")
}

func (d *database) RollbackIfOpen() {
	if d.isOpen {
		tell("rollback")
	}
	d.isOpen = false
}

func (outside) Call(arguments ...any) error {
	return tell("call", arguments...)
}

func (outside) Next(key string) (int64, error) {
	answer, _ := ask("next", key)
	return strconv.ParseInt(answer, 10, 64)
}

func work() {
	tell("work")
}

func workUntil(ctx context.Context) {
	if answer, _ := ask("work"); answer == "until stopped" {
		<-ctx.Done()
	}
}

func log(err error) {
	fmt.Fprintln(os.Stderr, err)
}

func serve(connect func([]string) error, run func(string) error, addresses []string) {
	if err := connect(addresses); err != nil {
		log(err)
		return
	}
	for {
		tell("idle")
		if err := run("42"); err != nil {
			log(err)
			tell("threw")
		}
	}
}
