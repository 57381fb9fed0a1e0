package dev.giveway.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.util.Backoff;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StorageFullException;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one way to change a table. A transaction reads the state that entry {@code n} left, and
 * counts only if it then creates entry {@code n + 1}. So it is safe with no lock at all, and a
 * process that stalls for any time either finds its slot taken or repeats operations that change
 * nothing. Thread-safe.
 *
 * <p>A power failure can keep any change that has not been synced and lose any other. So each of
 * these is on stable storage before the next begins, and nothing is synced twice:
 *
 * <ol>
 *   <li>The staged files, bytes and names. Else a lost one would count as published.
 *   <li>The entry, whose bytes the store syncs before it shows the name. Else some operations could
 *       outlive it, with nothing to say what the rest were, or the next entry, leaving a gap.
 *   <li>The operations, which only change names. The transaction is acknowledged, and the next
 *       entry is made, after this: Hudi replays nothing, and Giveway only the last entry.
 * </ol>
 *
 * <p>The start of a write needs all three as well, although nobody relies on it yet: data files
 * that outlived their instant would count as committed once archival had passed them.
 */
public final class Journal {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  /** Longer than staging and publishing take, during which a deletion is undetected anyway. */
  private static final Duration SLOW_TRANSACTION = Duration.ofMillis(100);

  private static final int STORAGE_ATTEMPTS = 4;
  private static final Backoff BACKOFF =
      Backoff.ofDoublings(Duration.ofMillis(50), STORAGE_ATTEMPTS);
  private static final int MAX_CONFLICTS = 1000;

  /** Far less than the retention of entries, which is a week. */
  private static final Duration MAX_RECENT_AGE = Duration.ofHours(1);

  private final Storage storage;
  private final Environment environment;
  private final JournalStore slots;

  /** The author of an entry whose operations are known to be applied and synced. */
  private volatile UUID finished = JournalEntry.NONE.author();

  public Journal(Storage storage, Environment environment) {
    this.storage = storage;
    this.environment = environment;
    this.slots = new JournalStore(storage);
  }

  /**
   * Runs {@code body} and applies the operations that it adds. It can run several times, so it must
   * have no other side effect. Its result or exception always stems from a fully replayed journal.
   *
   * @param subject describes the transaction, such as "the commit of 20270102172725783"
   * @throws CommitUnknownException if the operations may have been applied; after any other
   *     exception they never will be
   */
  public <T> T runTransaction(String subject, Function<JournalEntryBuilder, T> body) {
    for (int conflictCount = 0; conflictCount < MAX_CONFLICTS; conflictCount++) {
      Optional<T> result = runWithRetries(() -> tryTransaction(subject, body));
      if (result.isPresent()) {
        return result.get();
      }
      environment.sleepUpTo(Duration.ofMillis(Math.min(conflictCount, 50)));
    }
    throw new GivewayException(
        GivewayException.Code.CONFLICT,
        "Other processes kept changing "
            + storage.location()
            + " ahead of "
            + subject
            + ", although this one held the lock. Check that they all use the same lock.");
  }

  /**
   * Deletes the staged files of attempts that lost their slot, and returns their count.
   *
   * @param abandoned an attempt that staged a file before this time is fenced, since on an idle
   *     table no other process would take its slot
   */
  public int clearStaging(Instant abandoned) {
    List<FileStatus> staged = storage.list(TablePaths.STAGING);
    if (staged.isEmpty()) {
      return 0;
    } else if (staged.stream().anyMatch(file -> file.modified().isBefore(abandoned))) {
      runTransaction(
          "nothing",
          builder -> {
            // An external commit's reservation lasts only while its entry is the last.
            builder
                .getLastReservation()
                .ifPresent(reservation -> builder.reserveExternalCommit(reservation.instant()));
            builder.requireEntry();
            return true;
          });
    }
    long lastSlot = replayLastEntry().slot();
    List<StoragePath> lost =
        staged.stream()
            .map(file -> file.path().name())
            .filter(name ->
                name.matches("\\d{1,18}_.*")
                    && Long.parseLong(name.substring(0, name.indexOf('_'))) <= lastSlot)
            .map(TablePaths.STAGING::resolve)
            .toList();
    storage.deleteAll(lost);
    return lost.size();
  }

  /** How many entries {@link #trimEntries} would delete. */
  public long countTrimmableEntries() {
    long first = slots.findFirstSlot();
    return new JournalTrimmer(storage).findFirstRetainedSlot(first, slots.readLastEntry().slot())
        - first;
  }

  /**
   * Deletes the entries that are more than a week older than the last, and returns their number.
   */
  public long trimEntries() {
    long first = slots.findFirstSlot();
    long firstRetained =
        new JournalTrimmer(storage).findFirstRetainedSlot(first, slots.readLastEntry().slot());
    if (firstRetained > first) {
      runTransaction(
          "the trimming of the journal",
          builder -> {
            if (firstRetained > slots.findFirstSlot()) {
              builder
                  .getLastReservation()
                  .ifPresent(reservation -> builder.reserveExternalCommit(reservation.instant()));
              builder.publishFile(JournalStore.FIRST, Long.toString(firstRetained).getBytes(UTF_8));
            }
            return true;
          });
      new JournalTrimmer(storage).deleteBefore(firstRetained);
    }
    return firstRetained - first;
  }

  /** Returns empty if another process took the slot. */
  private <T> Optional<T> tryTransaction(String subject, Function<JournalEntryBuilder, T> body) {
    JournalEntry last = replayLastEntry();
    long slot = last.slot() + 1;
    JournalEntryBuilder builder = new JournalEntryBuilder(last);
    Duration startTime = environment.elapsed();
    T result;
    try {
      result = body.apply(builder);
    } catch (RuntimeException e) {
      if (slots.hasEntry(slot)) {
        return Optional.empty();
      }
      throw e;
    }
    if (!builder.needsEntry()) {
      return slots.hasEntry(slot) ? Optional.empty() : Optional.of(result);
    }
    if (last.slot() > 0
        && environment.elapsed().minus(startTime).compareTo(SLOW_TRANSACTION) > 0
        && !slots.hasEntry(last.slot())) {
      // Hudi has deleted the table's directory meanwhile, which leaves the next slot empty too.
      return Optional.empty();
    }
    JournalEntry entry =
        new JournalEntry(
            slot,
            environment.randomUuid(),
            environment.owner(),
            environment.now(),
            subject,
            builder.getLastTime(),
            builder.getOperations(),
            builder.getReservation(),
            builder.getLockWait());
    List<StoragePath> staged =
        builder.contents().keySet().stream().map(entry::getStagedPath).toList();
    try {
      builder
          .contents()
          .forEach((operation, content) -> storage.put(entry.getStagedPath(operation), content));
      if (!tryAppendEntry(entry, last)) {
        storage.deleteAll(staged);
        return Optional.empty();
      }
    } catch (StorageFullException e) {
      storage.deleteAll(staged);
      throw e;
    }
    try {
      runWithRetries(() -> applyEntry(entry));
    } catch (RuntimeException e) {
      throw new CommitUnknownException(subject, e);
    }
    return Optional.of(result);
  }

  /** Whether the entry owns its slot. Throws {@link StorageException} only if it never will. */
  private boolean tryAppendEntry(JournalEntry entry, JournalEntry last) {
    try {
      return slots.tryCreateEntry(entry).author().equals(entry.author());
    } catch (StorageFullException e) {
      throw e;
    } catch (StorageException failure) {
      // The write may have been applied, or may be later. A no-op entry in the slot decides which.
      JournalEntry noOp =
          new JournalEntry(
              entry.slot(),
              environment.randomUuid(),
              entry.owner(),
              entry.at(),
              "nothing",
              last.lastTime(),
              List.of(),
              last.reservation(),
              entry.lockWait());
      JournalEntry owner;
      try {
        owner = runWithRetries(() -> slots.tryCreateEntry(noOp));
      } catch (RuntimeException e) {
        throw new CommitUnknownException(entry.subject(), e);
      }
      if (owner.author().equals(noOp.author())) {
        throw failure;
      }
      return owner.author().equals(entry.author());
    } catch (RuntimeException e) {
      throw new CommitUnknownException(entry.subject(), e);
    }
  }

  /** Replays the last entry, whose author may have crashed before applying all of it. */
  public void replayPendingEntry() {
    runWithRetries(this::replayLastEntry);
  }

  private JournalEntry replayLastEntry() {
    JournalEntry last =
        slots.readLastEntry(entry ->
            Duration.between(entry.at(), environment.now()).abs().compareTo(MAX_RECENT_AGE) < 0);
    return last.author().equals(finished) ? last : applyEntry(last);
  }

  /** Applies an entry's operations. A staged file that no longer exists has been published. */
  private JournalEntry applyEntry(JournalEntry entry) {
    if (entry.slot() > 0) {
      storage.syncNames(List.of(JournalEntry.getPath(entry.slot())));
    }
    for (int i = 0; i < entry.operations().size(); i++) {
      FileOperation operation = entry.operations().get(i);
      if (operation.publish()) {
        storage.move(entry.getStagedPath(i), operation.target());
      } else {
        storage.delete(operation.target());
      }
    }
    storage.syncNames(
        entry.operations().stream()
            .filter(FileOperation::mustBeDurable)
            .map(FileOperation::target)
            .toList());
    finished = entry.author();
    return entry;
  }

  private <T> T runWithRetries(Supplier<T> step) {
    for (int attempt = 1; ; attempt++) {
      try {
        return step.get();
      } catch (StorageException e) {
        if (attempt == STORAGE_ATTEMPTS || e instanceof StorageFullException) {
          throw e;
        }
        LOG.debug("Retrying after storage failure {} of {}", attempt, STORAGE_ATTEMPTS, e);
        environment.sleepUpTo(BACKOFF.getDelay(attempt));
      }
    }
  }
}
