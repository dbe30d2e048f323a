import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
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

    private static String answer(Library library, String[] words) {
        try {
            return library.call(words[1], words[2], words[3]);
        } catch (Exception error) {
            error.printStackTrace();
            return "error";
        }
    }

    void serve(Library library) throws IOException {
        System.gc();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("0 ready");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            threads.get(Integer.parseInt(words[0]))
                    .execute(() -> System.out.println(words[0] + " " + answer(library, words)));
        }
        System.exit(0);
    }
}
