import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The harness's side of a Java driver. The protocol is described in real/driver.rs. */
final class Protocol {
    interface Library {
        String call(String verb, String key, String owner) throws Exception;
    }

    final List<ExecutorService> threads =
            Stream.generate(Executors::newSingleThreadExecutor).limit(setting("THREADS").orElseThrow()).toList();

    Protocol() {
        // Threads that a library started would keep a failed JVM alive.
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(1);
        });
    }

    static Optional<Integer> setting(String name) {
        return Optional.ofNullable(System.getenv("LOCK_" + name)).map(Integer::valueOf);
    }

    /** Only a scenario with a database has that class, and Spring, on its class path. */
    private static Runnable handler(Lane lane) throws ReflectiveOperationException {
        if (System.getenv("LOCK_DATABASES") == null) {
            return lane::serveLockCalls;
        }
        return (Runnable) Class.forName("Transactions").getDeclaredConstructor(Lane.class).newInstance(lane);
    }

    void serve(Library library) throws IOException, ReflectiveOperationException {
        List<Lane> lanes = IntStream.range(0, threads.size()).mapToObj(number -> new Lane(number, library)).toList();
        for (Lane lane : lanes) {
            threads.get(lane.number).execute(handler(lane));
        }
        System.gc();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("0 ready");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ", 4);
            lanes.get(Integer.parseInt(words[0])).add(new Lane.Command(words[1], words[2], words[3]));
        }
        System.exit(0);
    }
}
