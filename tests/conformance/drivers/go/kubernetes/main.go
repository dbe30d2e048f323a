// Runs client-go's leader election for each lock call. With the argument "watch", it prints each Lease as it changes.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"drivers/protocol"

	coordination "k8s.io/api/coordination/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	client "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/leaderelection"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
)

const namespace = "default"

func connect(timeout time.Duration) *client.CoordinationV1Client {
	return client.NewForConfigOrDie(&rest.Config{
		Host:        "https://127.0.0.1:" + os.Getenv("LOCK_PORTS"),
		BearerToken: "leaseline",
		// The harness's own server has signed its certificate itself.
		TLSClientConfig: rest.TLSClientConfig{Insecure: true},
		Timeout:         timeout,
		QPS:             -1,
	})
}

func leaseLock(leases *client.CoordinationV1Client, name, identity string) *resourcelock.LeaseLock {
	return &resourcelock.LeaseLock{
		LeaseMeta:  meta.ObjectMeta{Namespace: namespace, Name: name},
		Client:     leases,
		LockConfig: resourcelock.ResourceLockConfig{Identity: identity},
	}
}

// Waits until the server takes a Lease, which also opens the connection.
func warmUp(leases *client.CoordinationV1Client) {
	lock := leaseLock(leases, fmt.Sprint("warm-up-", os.Getpid()), "warm-up")
	record := resourcelock.LeaderElectionRecord{LeaseDurationSeconds: 1}
	for lock.Create(context.Background(), record) != nil {
		time.Sleep(100 * time.Millisecond)
	}
	for range 5 {
		if err := lock.Update(context.Background(), record); err != nil {
			log.Fatal(err)
		}
	}
}

func watch() {
	leases := connect(0)
	warmUp(leases)
	changes, err := leases.Leases(namespace).Watch(context.Background(), meta.ListOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("ready")
	for change := range changes.ResultChan() {
		if lease, ok := change.Object.(*coordination.Lease); ok {
			record := resourcelock.LeaseSpecToLeaderElectionRecord(&lease.Spec)
			fmt.Println(lease.Name, record.LeaseDurationSeconds, record.HolderIdentity)
		}
	}
}

type driver struct {
	config  leaderelection.LeaderElectionConfig
	leases  *client.CoordinationV1Client
	elector *leaderelection.LeaderElector
	cancel  context.CancelFunc
	ended   chan struct{}
}

func (d *driver) lock(key, owner string) (bool, error) {
	leading, ended := make(chan struct{}), make(chan struct{})
	ctx, cancel := context.WithCancel(context.Background())
	d.cancel, d.ended = cancel, ended
	d.config.Lock = leaseLock(d.leases, key, owner)
	d.config.Callbacks.OnStoppedLeading = func() {}
	// A job learns of its loss from the context that it is given.
	d.config.Callbacks.OnStartedLeading = func(leadership context.Context) {
		close(leading)
		<-leadership.Done()
		if ctx.Err() == nil {
			protocol.ReportLoss()
		}
	}
	elector, err := leaderelection.NewLeaderElector(d.config)
	if err != nil {
		return false, err
	}
	d.elector = elector
	go func() {
		elector.Run(ctx)
		close(ended)
	}()
	select {
	case <-leading:
		return true, nil
	case <-time.After(protocol.SettingOr("WAIT", 24*time.Hour)):
		cancel()
		return false, nil
	}
}

func (d *driver) unlock() (bool, error) {
	d.cancel()
	<-d.ended
	if d.config.ReleaseOnCancel {
		return d.elector.GetLeader() == "", nil
	}
	record, _, err := d.config.Lock.Get(context.Background())
	if err != nil || record.HolderIdentity != d.config.Lock.Identity() {
		return false, err
	}
	record.HolderIdentity = ""
	return true, d.config.Lock.Update(context.Background(), *record)
}

func main() {
	if len(os.Args) > 1 {
		watch()
		return
	}
	// The library has no defaults. These are those of Kubernetes's own controllers.
	config := leaderelection.LeaderElectionConfig{
		LeaseDuration:   protocol.SettingOr("LEASE", 15*time.Second),
		RenewDeadline:   protocol.SettingOr("RENEW_DEADLINE", 10*time.Second),
		RetryPeriod:     protocol.SettingOr("RETRY", 2*time.Second),
		ReleaseOnCancel: os.Getenv("LOCK_RELEASE_ON_CANCEL") == "true",
	}
	timeout := protocol.SettingOr("TIMEOUT", max(config.RenewDeadline/2, time.Second))
	locks := driver{config: config, leases: connect(timeout)}
	warmUp(locks.leases)
	protocol.Serve(func(verb, key, owner string) (bool, error) {
		switch verb {
		case "lock":
			return locks.lock(key, owner)
		case "check":
			return locks.elector.IsLeader(), nil
		default:
			return locks.unlock()
		}
	})
}
