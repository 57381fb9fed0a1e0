package dev.giveway.zookeeper;

import dev.giveway.Environment;
import dev.giveway.files.WrittenFile;
import dev.giveway.service.Server;
import dev.giveway.service.ServerSettings;
import dev.giveway.service.Trips;
import dev.giveway.service.admission.Coordinator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * A server that logs its rewrites. Each locks one of its queue's bytes in a shared file, so the
 * kernel, and not ZooKeeper, says whether more run than the limit allows.
 */
final class FleetServer {
  static final int SMALL_LIMIT = 2;
  static final long LARGE_MEMORY = 100L << 20;

  private FleetServer() {}

  public static void main(String[] arguments) throws IOException {
    Path dir = Path.of(arguments[0]);
    FileChannel slots =
        FileChannel.open(dir.resolve("slots"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    Server.builder()
        .serve(dir.resolve("lake").toString())
        .coordinator(Coordinator.open(arguments[1], Duration.ofSeconds(6)))
        .settings(
            ServerSettings.of(
                Map.of(
                    "publisher.log.type",
                    "file",
                    "publisher.log.path",
                    dir.resolve("events.jsonl").toString()),
                Map.of()))
        .rewriters(memory ->
            Trips.createRewriter(
                memory,
                (real, task) -> {
                  boolean large = memory.memoryBytes() == LARGE_MEMORY;
                  try (FileLock slot =
                      large
                          ? acquireSlot(slots, SMALL_LIMIT, 1)
                          : acquireSlot(slots, 0, SMALL_LIMIT)) {
                    if (slot == null) {
                      appendLine(dir, "over the limit");
                    }
                    // Long enough for the queues to fill, and for writers and kills to meet a
                    // rewrite.
                    Environment.system().sleep(Duration.ofMillis(200));
                    List<WrittenFile> written = real.rewrite(task);
                    appendLine(
                        dir,
                        (large ? "large " : "small ")
                            + task.storage().location()
                            + " "
                            + written.get(0).file().time());
                    return written;
                  } catch (IOException e) {
                    throw new UncheckedIOException(e);
                  }
                }))
        .build()
        .start();
    System.in.read();
  }

  private static synchronized FileLock acquireSlot(FileChannel slots, int first, int count)
      throws IOException {
    for (int position = first; position < first + count; position++) {
      try {
        FileLock lock = slots.tryLock(position, 1, false);
        if (lock != null) {
          return lock;
        }
      } catch (OverlappingFileLockException heldByAnotherThread) {
        continue;
      }
    }
    return null;
  }

  private static void appendLine(Path dir, String line) throws IOException {
    Files.writeString(
        dir.resolve("rewrites"), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }
}
