import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.integration.redis.util.RedisLockRegistry;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Makes the lock calls of Spring Integration's registry, whose keys begin with its name. */
public final class Driver {
    private static final String PREFIX = "spring:";

    private final RedisLockRegistry registry;
    private final Field ownerField = RedisLockRegistry.class.getDeclaredField("clientId");

    private Driver() throws NoSuchFieldException {
        // The registry has no Redis client of its own, so the timeout is the recipe's.
        var client = JedisClientConfiguration.builder()
                .readTimeout(Duration.ofMillis(Protocol.setting("TIMEOUT").orElse(3000))).usePooling().build();
        var server = new RedisStandaloneConfiguration("127.0.0.1", Protocol.setting("PORTS").orElseThrow());
        var connections = new JedisConnectionFactory(server, client);
        connections.afterPropertiesSet();
        registry = Protocol.setting("LEASE").map(lease -> new RedisLockRegistry(connections, "spring", lease))
                .orElseGet(() -> new RedisLockRegistry(connections, "spring"));
        Protocol.setting("RETRY").map(Duration::ofMillis)
                .ifPresent(gap -> Reflection.call(registry, "setIdleBetweenTries", List.of(Duration.class), gap));
        if ("true".equals(System.getenv("LOCK_WATCHDOG"))) {
            var scheduler = new ThreadPoolTaskScheduler();
            scheduler.initialize();
            Reflection.call(registry, "setRenewalTaskScheduler", List.of(TaskScheduler.class), scheduler);
        }
        ownerField.setAccessible(true);
    }

    private String call(String verb, String key, String owner) throws Exception {
        ownerField.set(registry, owner);
        Lock lock = registry.obtain(key.substring(PREFIX.length()));
        Optional<Integer> wait = Protocol.setting("WAIT");
        if (verb.equals("unlock")) {
            lock.unlock();
        } else if (wait.isEmpty()) {
            lock.lockInterruptibly();
        } else if (!lock.tryLock(wait.get(), MILLISECONDS)) {
            return "no";
        }
        return "yes";
    }

    public static void main(String[] arguments) throws Exception {
        Protocol protocol = new Protocol();
        Driver driver = new Driver();
        for (int round = 0; round < 40; round++) {
            driver.call(round % 2 == 0 ? "lock" : "unlock", PREFIX + System.getenv("LOCK_CLIENT"), "warm-up");
        }
        protocol.serve(driver::call);
    }
}
