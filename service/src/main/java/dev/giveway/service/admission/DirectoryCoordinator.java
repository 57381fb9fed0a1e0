package dev.giveway.service.admission;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.StorageLeaseLock;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.slf4j.LoggerFactory;

/** A local coordinator whose settings and entries are also files, for {@code giveway queue}. */
final class DirectoryCoordinator extends LocalCoordinator {
  private static final StoragePath SETTINGS = StoragePath.of("queue-settings.json");
  private static final StoragePath ENTRIES = StoragePath.of("queue-entries");
  private static final StoragePath LOCK = StoragePath.of("queue-lock");
  private static final Duration LOCK_LEASE = Duration.ofSeconds(10);

  private final Storage storage;
  private final String prefix = prefix(ProcessHandle.current());
  private final AtomicBoolean staleEntriesDeleted = new AtomicBoolean();
  private final AtomicBoolean warned = new AtomicBoolean();

  DirectoryCoordinator(String directory) {
    if (directory.matches("[\\w.-]+:\\d+([,/].*)?")) {
      // It is a valid directory name, but would leave each server with limits of its own.
      throw GivewayException.refused(
          "The coordinator "
              + directory
              + " has no scheme. Write zookeeper://"
              + directory
              + ", or ./"
              + directory
              + "  for a directory.");
    } else if (Files.isRegularFile(Path.of(directory))) {
      throw GivewayException.refused(
          "The coordinator "
              + directory
              + " is a file. Name a directory, or zookeeper://host:port/path.");
    }
    this.storage = Storages.open(directory);
  }

  @Override
  public synchronized byte[] settings() {
    return storage.read(SETTINGS).orElse(new byte[0]);
  }

  @Override
  public synchronized void changeSettings(UnaryOperator<byte[]> change) {
    try (LockProvider lock = new StorageLeaseLock(storage, LOCK, LOCK_LEASE, Environment.system());
        LockProvider.Lease lease = lock.acquire(LOCK_LEASE.multipliedBy(2))) {
      storage.put(SETTINGS, change.apply(settings()));
      storage.sync(List.of(SETTINGS));
    }
  }

  @Override
  public Handle post(String name, byte[] content) {
    Handle entry = super.post(name, content);
    StoragePath file = ENTRIES.resolve(prefix + name);
    writeBestEffort(() -> {
      if (!staleEntriesDeleted.getAndSet(true)) {
        storage.names(ENTRIES).stream()
            .filter(other -> !isOwnerAlive(other))
            .map(ENTRIES::resolve)
            .forEach(storage::delete);
      }
      storage.put(file, content);
    });
    return () -> {
      entry.close();
      writeBestEffort(() -> storage.delete(file));
    };
  }

  @Override
  public Map<String, byte[]> visibleEntries() {
    Map<String, byte[]> all = new HashMap<>(entries());
    storage.names(ENTRIES).stream()
        .filter(name -> !name.startsWith(prefix) && isOwnerAlive(name))
        .forEach(name ->
            storage.read(ENTRIES.resolve(name)).ifPresent(content -> all.put(name, content)));
    return all;
  }

  /** Admission does not depend on these files, so a failed write is only logged. */
  private void writeBestEffort(Runnable write) {
    try {
      write.run();
    } catch (StorageException e) {
      if (!warned.getAndSet(true)) {
        LoggerFactory.getLogger(DirectoryCoordinator.class)
            .warn("`giveway queue` cannot show this server's work: {}", e.getMessage());
      }
    }
  }

  private static boolean isOwnerAlive(String name) {
    return name.matches("\\d{1,18}_.*")
        && ProcessHandle.of(Long.parseLong(name.substring(0, name.indexOf('_')))).isPresent();
  }

  private static String prefix(ProcessHandle process) {
    return process.pid() + "_";
  }
}
