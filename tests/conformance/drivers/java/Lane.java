import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** One thread's commands from the harness, and its answers. */
final class Lane {
    /** A lock call has a key and an owner. A call on the database has a timeout and its SQL. */
    record Command(String verb, String first, String rest) {}

    final int number;
    private final Protocol.Library library;
    private final BlockingQueue<Command> commands = new LinkedBlockingQueue<>();

    Lane(int number, Protocol.Library library) {
        this.number = number;
        this.library = library;
    }

    void add(Command command) {
        commands.add(command);
    }

    Command next() {
        try {
            return commands.take();
        } catch (InterruptedException error) {
            throw new IllegalStateException(error);
        }
    }

    void say(String answer) {
        System.out.println(number + " " + answer);
    }

    private String call(String verb, Command command) {
        try {
            return library.call(verb, command.first(), command.rest());
        } catch (Exception error) {
            error.printStackTrace();
            return "error";
        }
    }

    String callLibrary(Command command) {
        if (command.verb().equals("unlock-elsewhere")) {
            return CompletableFuture.supplyAsync(() -> call("unlock", command), task -> new Thread(task).start()).join();
        }
        return call(command.verb(), command);
    }

    void serveLockCalls() {
        while (true) {
            say(callLibrary(next()));
        }
    }
}
