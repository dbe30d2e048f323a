import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.framework.recipes.locks.InterProcessMutex;
import org.apache.curator.framework.recipes.locks.StandardLockInternalsDriver;
import org.apache.curator.retry.ExponentialBackoffRetry;

/** Makes the calls of Curator's InterProcessMutex. The process has one session. */
public final class Driver {
    /** The owner of the calling thread's lock call. */
    private static final ThreadLocal<String> OWNER = new ThreadLocal<>();

    /** Puts the owner into the name of a contender's node, which the harness can list with no session of its own. */
    private static final class NamingOwners extends StandardLockInternalsDriver {
        @Override
        public String createsTheLock(CuratorFramework client, String path, byte[] data) throws Exception {
            return super.createsTheLock(client, path.replaceFirst("lock-$", "@" + OWNER.get() + "@lock-"), data);
        }
    }

    private final CuratorFramework client;
    private final Map<String, InterProcessMutex> mutexes = new ConcurrentHashMap<>();

    private Driver() throws InterruptedException {
        // Curator has no default policy. This is the one in its guide.
        var builder = CuratorFrameworkFactory.builder().retryPolicy(new ExponentialBackoffRetry(1000, 3))
                .connectString(System.getenv("LOCK_PORTS").replaceAll("\\d+", "127.0.0.1:$0"))
                // Otherwise it could learn the members' own addresses, and go around the proxy.
                .ensembleTracker(false);
        Protocol.setting("LEASE").ifPresent(builder::sessionTimeoutMs);
        client = builder.build();
        client.getConnectionStateListenable()
                .addListener((source, state) -> System.err.println(Instant.now() + " " + state));
        client.start();
        client.blockUntilConnected();
    }

    private String call(String verb, String key, String owner) throws Exception {
        OWNER.set(owner);
        InterProcessMutex mutex =
                mutexes.computeIfAbsent("/" + key, path -> new InterProcessMutex(client, path, new NamingOwners()));
        Optional<Integer> wait = Protocol.setting("WAIT");
        switch (verb) {
            case "lock":
                if (wait.isPresent()) {
                    return mutex.acquire(wait.get(), MILLISECONDS) ? "yes" : "no";
                }
                mutex.acquire();
                return "yes";
            case "check":
                return mutex.isOwnedByCurrentThread() ? "yes" : "no";
            default:
                mutex.release();
                return "yes";
        }
    }

    public static void main(String[] arguments) throws Exception {
        Protocol protocol = new Protocol();
        Driver driver = new Driver();
        for (int round = 0; round < 200; round++) {
            driver.call(round % 2 == 0 ? "lock" : "unlock", System.getenv("LOCK_CLIENT"), "warm-up");
        }
        // A lock that is in use has its parent node. Making it would take the first call four more round trips.
        for (String key : System.getenv("LOCK_KEYS").split(" ")) {
            driver.client.createContainers("/" + key);
        }
        protocol.serve(driver::call);
    }
}
