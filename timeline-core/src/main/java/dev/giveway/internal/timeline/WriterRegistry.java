package dev.giveway.internal.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import dev.giveway.timeline.Timeline;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Information that Hudi's writers register through Giveway's plug-ins, beyond Hudi's own files.
 * Each file is a hint that matters only for minutes, so none is synced.
 */
public final class WriterRegistry {
  private static final StoragePath WRITERS = TablePaths.GIVEWAY.resolve("writers");
  private static final StoragePath STATEMENTS = TablePaths.GIVEWAY.resolve("statements");

  private final Storage storage;

  WriterRegistry(Storage storage) {
    this.storage = storage;
  }

  /** Records that an instant's writer sends heartbeats, with its {@code heartbeatTimeout}. */
  public void registerWriter(InstantTime time, Duration heartbeatTimeout) {
    storage.put(
        WRITERS.resolve(time.value()), Long.toString(heartbeatTimeout.toMillis()).getBytes(UTF_8));
  }

  /** The timeout that an instant's writer registered. A truncated file counts as absent. */
  public Optional<Duration> findHeartbeatTimeout(InstantTime time) {
    return storage
        .read(WRITERS.resolve(time.value()))
        .map(content -> new String(content, UTF_8))
        .filter(millis -> millis.matches("\\d{1,15}"))
        .map(millis -> Duration.ofMillis(Long.parseLong(millis)));
  }

  /**
   * Records a SQL statement that is about to read the table and then write to it, and returns its
   * id. It goes through a transaction, so each plan either sees it or has committed already.
   */
  public InstantTime registerStatement(Transaction transaction) {
    InstantTime id = transaction.createInstantTime();
    transaction.publishFile(STATEMENTS.resolve(id.value()), new byte[0]);
    return id;
  }

  public void unregisterStatement(InstantTime id) {
    storage.delete(STATEMENTS.resolve(id.value()));
  }

  /** The ids of the statements that were registered after a moment. */
  public List<InstantTime> listStatements(Instant registeredAfter) {
    return storage.list(STATEMENTS).stream()
        .filter(file -> file.modified().isAfter(registeredAfter))
        .map(file -> file.path().name())
        .filter(InstantTime::isValid)
        .map(InstantTime::of)
        .toList();
  }

  /**
   * Deletes the records of ended instants and of expired statements.
   *
   * @param timelines called after the records are listed, so that it shows each record's instant
   */
  public void deleteObsolete(Supplier<Timeline> timelines, Instant expiredBefore) {
    storage.list(STATEMENTS).stream()
        .filter(file -> file.modified().isBefore(expiredBefore))
        .forEach(file -> storage.delete(file.path()));
    List<String> names = storage.names(WRITERS).stream().filter(InstantTime::isValid).toList();
    if (!names.isEmpty()) {
      Timeline timeline = timelines.get();
      names.stream()
          .filter(
              name -> timeline.find(InstantTime.of(name)).filter(TableInstant::isPending).isEmpty())
          .forEach(name -> storage.delete(WRITERS.resolve(name)));
    }
  }
}
