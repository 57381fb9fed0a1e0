package dev.giveway.internal.timeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.Environment;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.Storage;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** Hudi's heartbeat files. Only the modification time counts; Giveway writes the owner inside. */
public final class HeartbeatManager {
  /** Hudi expires a writer after two minutes without a heartbeat, whatever the table's setting. */
  private static final Duration MAX_PERIOD = Duration.ofSeconds(30);

  /** The longest default of any Hudi release: 1.2.1 tolerates ten missed one-minute heartbeats. */
  public static final Duration HUDI_TIMEOUT = Duration.ofMinutes(10);

  private final Storage storage;
  private final Environment environment;
  private final WriterRegistry writerRegistry;
  private final Supplier<Duration> timeout;

  /** An instant's last heartbeat. {@code owner} is empty for a Hudi writer. */
  public record Heartbeat(String owner, Duration age, boolean alive) {}

  HeartbeatManager(
      Storage storage,
      Environment environment,
      WriterRegistry writerRegistry,
      Supplier<Duration> timeout) {
    this.writerRegistry = writerRegistry;
    this.storage = storage;
    this.environment = environment;
    this.timeout = timeout;
  }

  public boolean isAlive(InstantTime time) {
    return checkAlive(time).orElse(false);
  }

  /** Whether the heartbeat is recent, or empty if the instant has no heartbeat file. */
  public Optional<Boolean> checkAlive(InstantTime time) {
    return readHeartbeat(time).map(Heartbeat::alive);
  }

  public Optional<Heartbeat> findLastHeartbeat(InstantTime time) {
    return readHeartbeat(time)
        .map(heartbeat ->
            new Heartbeat(
                storage
                    .read(TablePaths.getHeartbeatPath(time))
                    .map(owner -> new String(owner, UTF_8).strip())
                    .orElse(""),
                heartbeat.age(),
                heartbeat.alive()));
  }

  /** Whether the instant has a recent heartbeat from one of Hudi's writers, which name no owner. */
  public boolean isLiveHudiWriter(InstantTime time) {
    return findLastHeartbeat(time)
        .filter(heartbeat -> heartbeat.alive() && heartbeat.owner().isEmpty())
        .isPresent();
  }

  /** The times that have a heartbeat file, alive or not. */
  public List<InstantTime> listInstants() {
    return storage.names(TablePaths.HEARTBEATS).stream()
        .filter(InstantTime::isValid)
        .map(InstantTime::of)
        .sorted()
        .toList();
  }

  /**
   * Renews the heartbeat of an instant that a transaction has started. Closing the timer leaves the
   * file.
   */
  public Environment.Timer startHeartbeat(InstantTime time) {
    Duration period = Collections.min(List.of(timeout.get().dividedBy(4), MAX_PERIOD));
    return environment.every(
        period, () -> storage.put(TablePaths.getHeartbeatPath(time), encodeHeartbeat()));
  }

  /** Removes the heartbeat, so that the instant's owner counts as dead at once. */
  public void deleteHeartbeat(InstantTime time) {
    storage.delete(TablePaths.getHeartbeatPath(time));
  }

  byte[] encodeHeartbeat() {
    return environment.owner().getBytes(UTF_8);
  }

  /**
   * Reads the clock before and after the call, so that a stall of this process cannot expire a live
   * one. A heartbeat far in the future is expired too, or a skewed clock would keep it alive.
   */
  private Optional<Heartbeat> readHeartbeat(InstantTime time) {
    Instant before = environment.now();
    return storage
        .stat(TablePaths.getHeartbeatPath(time))
        .map(file -> {
          Instant after = environment.now();
          Instant heartbeat = file.modified();
          // Hudi's own writers leave the file empty.
          Duration limit =
              file.bytes() == 0
                  ? Collections.max(
                      List.of(
                          timeout.get(),
                          writerRegistry.findHeartbeatTimeout(time).orElse(HUDI_TIMEOUT)))
                  : timeout.get();
          boolean alive =
              !heartbeat.isBefore(before.minus(limit)) && !heartbeat.isAfter(after.plus(limit));
          return new Heartbeat("", Duration.between(heartbeat, after), alive);
        });
  }
}
