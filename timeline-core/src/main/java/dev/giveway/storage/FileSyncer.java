package dev.giveway.storage;

import dev.giveway.internal.DaemonThreads;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.stream.IntStream;

/** Syncs local files and directories several at a time, so that they share the disk's flushes. */
final class FileSyncer {
  private static final int MAX_AT_ONCE = 8;

  /** Unbounded, so that a hung disk or a large commit holds up no other call. */
  private static final ExecutorService HELPERS = DaemonThreads.newCachedPool("giveway-sync");

  private FileSyncer() {}

  /** Returns only once every path has been synced, or has been found not to exist. */
  static void syncPaths(List<Path> paths) throws IOException {
    int shares = Math.min(paths.size(), MAX_AT_ONCE);
    List<CompletableFuture<Optional<IOException>>> others =
        IntStream.range(1, shares)
            .mapToObj(share ->
                CompletableFuture.supplyAsync(() -> syncBatch(paths, share, shares), HELPERS))
            .toList();
    Optional<IOException> failure = syncBatch(paths, 0, shares);
    for (CompletableFuture<Optional<IOException>> other : others) {
      Optional<IOException> theirs = other.join();
      failure = failure.or(() -> theirs);
    }
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  private static Optional<IOException> syncBatch(List<Path> paths, int share, int shares) {
    for (int i = share; i < paths.size(); i += shares) {
      try (FileChannel channel = FileChannel.open(paths.get(i))) {
        channel.force(true);
      } catch (NoSuchFileException e) {
        // Its deletion is durable once its directory has been synced.
      } catch (IOException e) {
        return Optional.of(e);
      }
    }
    return Optional.empty();
  }
}
