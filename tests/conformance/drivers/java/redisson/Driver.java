import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.redisson.Redisson;
import org.redisson.RedissonMultiLock;
import org.redisson.api.RLock;
import org.redisson.api.RSemaphore;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** Makes Redisson's lock calls. What the oldest versions lack is in {@link Newer}. */
public final class Driver {
    /** Fewer than the default, because the proxy has threads for each. */
    private static final int IDLE_CONNECTIONS = 8;

    private static final String RECIPE = System.getenv("LOCK_RECIPE");
    private static final boolean IS_SEMAPHORE = RECIPE.equals("redisson-semaphore");
    private static final boolean WATCHDOG = !"false".equals(System.getenv("LOCK_WATCHDOG"));
    private static final boolean FENCED = System.getenv("LOCK_FENCED") != null;

    private final List<RedissonClient> clients;

    private Driver(List<RedissonClient> clients) {
        this.clients = clients;
    }

    private static RedissonClient connect(Optional<Integer> lease, String... addresses) {
        Config config = new Config();
        config.setThreads(2).setNettyThreads(2);
        // Locks use no codec, and the default one of old versions does not load on Java 17.
        config.setCodec(StringCodec.INSTANCE);
        lease.ifPresent(config::setLockWatchdogTimeout);
        if ("false".equals(System.getenv("LOCK_SYNC"))) {
            Newer.disarmWait(config);
        }
        Object servers = switch (System.getenv("LOCK_TOPOLOGY")) {
            case "sentinel" -> config.useSentinelServers().setMasterName("primary").addSentinelAddress(addresses)
                    .setMasterConnectionMinimumIdleSize(IDLE_CONNECTIONS).setSlaveConnectionMinimumIdleSize(1);
            case "cluster" -> config.useClusterServers().addNodeAddress(addresses)
                    .setMasterConnectionMinimumIdleSize(IDLE_CONNECTIONS).setSlaveConnectionMinimumIdleSize(1);
            default -> config.useSingleServer().setAddress(addresses[0]).setConnectionMinimumIdleSize(IDLE_CONNECTIONS);
        };
        // The class that has these setters is not public in the oldest versions.
        Reflection.call(servers, "setClientName", List.of(String.class), System.getenv("LOCK_GREETING"));
        Protocol.setting("TIMEOUT").ifPresent(ms -> Reflection.call(servers, "setTimeout", List.of(int.class), ms));
        Protocol.setting("RESENDS")
                .ifPresent(count -> Reflection.call(servers, "setRetryAttempts", List.of(int.class), count));
        return Redisson.create(config);
    }

    private static List<RedissonClient> connectAll(Optional<Integer> lease) {
        var addresses = Arrays.stream(System.getenv("LOCK_PORTS").split(",")).map(port -> "redis://127.0.0.1:" + port);
        return "independent".equals(System.getenv("LOCK_TOPOLOGY"))
                ? addresses.map(address -> connect(lease, address)).toList()
                : List.of(connect(lease, addresses.toArray(String[]::new)));
    }

    @SuppressWarnings("deprecation") // RedissonRedLock is one of the recipes.
    private RLock open(String key, boolean writes) {
        RLock[] parts = clients.stream().map(client -> client.getLock(key)).toArray(RLock[]::new);
        // In the oldest versions, a lock over several nodes is not an RLock.
        Object lock = switch (RECIPE) {
            case "redisson-fair" -> clients.get(0).getFairLock(key);
            case "redisson-rw" -> writes
                    ? clients.get(0).getReadWriteLock(key).writeLock()
                    : clients.get(0).getReadWriteLock(key).readLock();
            case "redisson-multi" -> new RedissonMultiLock(parts);
            case "redisson-redlock" -> new org.redisson.RedissonRedLock(parts);
            default -> FENCED ? Newer.fencedLock(clients.get(0), key) : parts[0];
        };
        return (RLock) lock;
    }

    private static String acquire(RLock lock, Optional<Integer> wait, long lease) throws InterruptedException {
        if (FENCED) {
            Long token = Newer.tryLockAndGetToken(lock, wait.orElse(Integer.MAX_VALUE), lease);
            return token == null ? "no" : "yes " + token;
        }
        if (wait.isPresent()) {
            return lock.tryLock(wait.get(), lease, MILLISECONDS) ? "yes" : "no";
        }
        lock.lock(lease, MILLISECONDS);
        return "yes";
    }

    @SuppressWarnings("deprecation") // The oldest versions have no call that takes a Duration.
    private String usePermit(String verb, String key) throws InterruptedException {
        RSemaphore semaphore = clients.get(0).getSemaphore(key);
        Optional<Integer> wait = Protocol.setting("WAIT");
        if (!verb.equals("lock")) {
            semaphore.release();
        } else if (wait.isPresent()) {
            return semaphore.tryAcquire(wait.get().longValue(), MILLISECONDS) ? "yes" : "no";
        } else {
            semaphore.acquire();
        }
        return "yes";
    }

    private void setPermits(String key) {
        if (IS_SEMAPHORE) {
            clients.get(0).getSemaphore(key).trySetPermits(Protocol.setting("PERMITS").orElse(1));
        }
    }

    /** The harness marks an owner that is for the write side of a read-write lock. */
    private String call(String verb, String key, String owner) throws InterruptedException {
        if (IS_SEMAPHORE) {
            return usePermit(verb, key);
        }
        RLock lock = open(key, owner.endsWith(":write"));
        switch (verb) {
            case "lock":
                long lease = Protocol.setting("LEASE").orElse(30_000);
                // What a lease of 0 means is left to the library.
                return acquire(lock, Protocol.setting("WAIT"), WATCHDOG && lease > 0 ? -1 : lease);
            case "check":
                return lock.isHeldByCurrentThread() ? "yes" : "no";
            case "check-exists":
                return lock.isLocked() ? "yes" : "no";
            default:
                lock.unlock();
                return "yes";
        }
    }

    /** The field of the hash that stands for a thread. No public method tells it in every version. */
    private static Object owner(RLock lock, long thread) {
        return Reflection.call(lock, "getLockName", List.of(long.class), thread);
    }

    /** Loads every class on clients of its own, so that the real ones start with no timer and no cached count. */
    private static void warmUp(String key) throws InterruptedException {
        Driver rehearsal = new Driver(connectAll(Optional.of(600)));
        rehearsal.setPermits(key);
        for (int round = 0; round < 20; round++) {
            for (String verb : IS_SEMAPHORE ? List.of("lock", "unlock") : List.of("lock", "check", "unlock")) {
                try {
                    rehearsal.call(verb, key, round % 2 == 0 ? "" : ":write");
                } catch (RuntimeException error) {
                    // A scenario's settings may make these calls fail, which loads classes all the same.
                    error.printStackTrace();
                }
            }
        }
        // Another thread holds the lock, so that this one waits and sees a renewal.
        String contended = IS_SEMAPHORE ? key + ":lock" : key;
        CompletableFuture.runAsync(() -> rehearsal.open(contended, false).tryLock()).join();
        rehearsal.open(contended, true).tryLock(400, MILLISECONDS);
        rehearsal.clients.forEach(client -> client.shutdown(0, 1000, MILLISECONDS));
    }

    public static void main(String[] arguments) throws Exception {
        Protocol protocol = new Protocol();
        String warmUpKey = "warm-up:" + System.getenv("LOCK_CLIENT");
        warmUp(warmUpKey);
        if (System.getenv("LOCK_HEIR_KEY") != null) {
            // Redisson never loads a script on the shard that an ASK sends it to, but a shard in use has it.
            warmUp("{" + System.getenv("LOCK_HEIR_KEY") + "}" + warmUpKey);
        }
        // A fair lock's waiters go by the watchdog's timeout even where no watchdog runs.
        boolean setsTimeout = WATCHDOG || !RECIPE.equals("redisson-fair");
        List<RedissonClient> clients = connectAll(Protocol.setting("LEASE").filter(lease -> lease > 0 && setsTimeout));
        for (int number = 0; number < protocol.threads.size(); number++) {
            long id = protocol.threads.get(number).submit(() -> Thread.currentThread().threadId()).get();
            for (RedissonClient client : clients) {
                System.out.println(number + " owner " + owner(client.getLock("any"), id));
            }
        }
        Driver driver = new Driver(clients);
        Arrays.stream(System.getenv("LOCK_KEYS").split(" ")).forEach(driver::setPermits);
        if (System.getenv("LOCK_COUNT_REPLICAS") != null) {
            // With a lease of its own, a lock starts no timer.
            driver.open("count:" + System.getenv("LOCK_CLIENT"), true).lock(1, MILLISECONDS);
        }
        protocol.serve(driver::call);
    }
}
