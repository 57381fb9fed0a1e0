package dev.giveway.internal.journal;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The file operations that a transaction has added so far. They are applied in order, all or none.
 */
public final class JournalEntryBuilder {
  private final List<FileOperation> operations = new ArrayList<>();
  private final Map<Integer, byte[]> contents = new TreeMap<>();
  private InstantTime lastTime;
  private final JournalEntry previous;
  private Optional<InstantTime> reservation = Optional.empty();
  private boolean fences;
  private Duration lockWait = Duration.ZERO;

  /** The instant of a Hudi writer that has passed its conflict check, and when it did. */
  public record ExternalCommitReservation(InstantTime instant, Instant since) {}

  JournalEntryBuilder(JournalEntry previous) {
    this.previous = previous;
    this.lastTime = previous.lastTime();
  }

  /** The reservation in the last entry, if any. */
  public Optional<ExternalCommitReservation> getLastReservation() {
    return previous.reservation().map(time -> new ExternalCommitReservation(time, previous.at()));
  }

  /** Records that a Hudi writer, which writes its own files, is about to complete an instant. */
  public void reserveExternalCommit(InstantTime time) {
    reservation = Optional.of(time);
    requireEntry();
  }

  Optional<InstantTime> getReservation() {
    return reservation;
  }

  /** Creates or replaces a file. */
  public void publishFile(StoragePath target, byte[] content) {
    contents.put(operations.size(), content);
    operations.add(new FileOperation(true, target));
  }

  /** Deletes a file. A stalled process can repeat this at any time, so the name is never reused. */
  public void deleteFile(StoragePath target) {
    operations.add(new FileOperation(false, target));
  }

  /**
   * Appends an entry even with no operations, which fences every transaction that started earlier.
   */
  public void requireEntry() {
    fences = true;
  }

  /** Records the wait for the lock, so that other processes can measure contention. */
  public void setLockWait(Duration forLock) {
    lockWait = forLock;
  }

  Duration getLockWait() {
    return lockWait;
  }

  boolean needsEntry() {
    return fences || !operations.isEmpty();
  }

  /** The greatest instant time that any entry, or this builder, has allocated. */
  public InstantTime getLastTime() {
    return lastTime;
  }

  /** Records that {@code time} has been allocated. */
  public void useTime(InstantTime time) {
    lastTime = time.isAfter(lastTime) ? time : lastTime;
  }

  /** Discards the times that a skewed clock allocated, if the last one is after {@code limit}. */
  public void resetTimeIfAfter(InstantTime limit) {
    if (lastTime.isAfter(limit)) {
      lastTime = JournalEntry.NONE.lastTime();
    }
  }

  List<FileOperation> getOperations() {
    return operations;
  }

  /** The bytes to stage, by the index of their operation. */
  Map<Integer, byte[]> contents() {
    return contents;
  }
}
