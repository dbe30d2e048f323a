import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import net.javacrumbs.shedlock.core.DefaultLockingTaskExecutor;
import net.javacrumbs.shedlock.core.LockConfiguration;
import net.javacrumbs.shedlock.core.LockingTaskExecutor;
import net.javacrumbs.shedlock.provider.redis.spring.RedisLockProvider;
import net.javacrumbs.shedlock.support.KeepAliveLockProvider;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.serializer.StringRedisSerializer;

/** Runs tasks under ShedLock, whose keys begin with its prefix and environment. A task lasts from lock to unlock. */
public final class Driver {
    private static final String PREFIX = "job-lock:default:";

    private record Command(String verb, String name) {}

    private final BlockingQueue<Command> commands = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> answers = new LinkedBlockingQueue<>();
    private final Duration lease = Duration.ofMillis(Protocol.setting("LEASE").orElse(30_000));
    private final Duration leastHold = Duration.ofMillis(Protocol.setting("HOLD_AT_LEAST").orElse(0));
    private final LockingTaskExecutor executor;
    private volatile String owner = "";

    private Driver() {
        // The provider has no Redis client of its own, so the timeout is the recipe's.
        var client = JedisClientConfiguration.builder()
                .readTimeout(Duration.ofMillis(Protocol.setting("TIMEOUT").orElse(3000))).usePooling().build();
        var server = new RedisStandaloneConfiguration("127.0.0.1", Protocol.setting("PORTS").orElseThrow());
        var connections = new JedisConnectionFactory(server, client);
        connections.afterPropertiesSet();
        var template = new StringRedisTemplate(connections);
        // The value that ShedLock makes up is stored as the simulation's name for the owner.
        template.setValueSerializer(new StringRedisSerializer() {
            @Override
            public byte[] serialize(String value) {
                return super.serialize(value.startsWith("ADDED:") ? owner : value);
            }
        });
        var provider = new RedisLockProvider.Builder(template).build();
        boolean keepsAlive = "true".equals(System.getenv("LOCK_WATCHDOG"));
        executor = new DefaultLockingTaskExecutor(
                keepsAlive ? new KeepAliveLockProvider(provider, Executors.newScheduledThreadPool(1)) : provider);
    }

    /** Takes locks, one inside the other, until the next unlock. */
    private Void runUntilUnlock() throws InterruptedException {
        for (Command command = commands.take(); command.verb().equals("lock"); command = commands.take()) {
            answers.add(runTask(command.name()));
        }
        return null;
    }

    /** Answers the lock call from inside the task, and returns the answer to its unlock, or else to itself. */
    private String runTask(String name) {
        LockingTaskExecutor.TaskWithResult<Void> task = () -> {
            answers.add("yes");
            return runUntilUnlock();
        };
        try {
            var configuration = new LockConfiguration(Instant.now(), name, lease, leastHold);
            return executor.executeWithLock(task, configuration).wasExecuted() ? "yes" : "no";
        } catch (Throwable error) {
            error.printStackTrace();
            return "error";
        }
    }

    private String call(String verb, String key, String owner) throws InterruptedException {
        this.owner = owner;
        commands.add(new Command(verb, key.substring(PREFIX.length())));
        return answers.take();
    }

    public static void main(String[] arguments) throws Exception {
        Protocol protocol = new Protocol();
        Driver driver = new Driver();
        Executors.newSingleThreadExecutor().submit(driver::runUntilUnlock);
        for (int round = 0; round < 20; round++) {
            // A least hold would keep the last round's key.
            String key = PREFIX + System.getenv("LOCK_CLIENT") + round;
            if (driver.call("lock", key, "warm-up").equals("yes")) {
                driver.call("unlock", key, "warm-up");
            }
        }
        protocol.serve(driver::call);
    }
}
