package dev.giveway.testkit.stock;

import static java.util.Objects.requireNonNull;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;

/**
 * Holds a Spark process just after it has written a chosen file, so that a test can force an order
 * of events. It works through files, and so in executors too. Closing it lets the process go on.
 */
public final class Gate implements AutoCloseable {
  static final String DIRECTORY_PROPERTY = "giveway.test.gates";
  private static final Duration TIMEOUT = Duration.ofMinutes(5);

  private final Path closed;
  private final Path reached;

  private Gate(Path closed) {
    this.closed = closed;
    this.reached = closed.resolveSibling(closed.getFileName() + ".reached");
  }

  static Gate create(Path directory, String pathPattern) {
    try {
      Path draft = Files.writeString(Files.createTempFile(directory, "", ""), pathPattern);
      return new Gate(Files.move(draft, directory.resolve(draft.getFileName() + ".gate")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Called in Spark's process. A gate holds only the first writer that reaches it. */
  static void blockIfClosed(String path) throws IOException {
    for (File file : requireNonNull(new File(System.getProperty(DIRECTORY_PROPERTY)).listFiles())) {
      Gate gate = new Gate(file.toPath());
      if (file.getName().endsWith(".gate")
          && gate.matchesPath(path)
          && gate.reached.toFile().createNewFile()) {
        waitUntil(() -> !file.exists(), "the gate to open");
      }
    }
  }

  private boolean matchesPath(String path) throws IOException {
    try {
      return Pattern.compile(Files.readString(closed)).matcher(path).find();
    } catch (NoSuchFileException opened) {
      return false;
    }
  }

  /** Waits until a job is held here, and fails if the job ends without coming by. */
  public void awaitArrival(CompletableFuture<?> job) {
    waitUntil(() -> Files.exists(reached) || job.isDone(), "a job to reach its gate");
    if (!Files.exists(reached)) {
      throw new IllegalStateException("The job ended before its gate, with " + job.join());
    }
  }

  /** Polls until a condition holds. */
  public static void waitUntil(BooleanSupplier condition, String what) {
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("Gave up waiting for " + what);
      }
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }
  }

  @Override
  public void close() {
    try {
      Files.deleteIfExists(closed);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
