package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.storage.StorageException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of one {@link StorageLeaseLock#acquire} call. Not thread-safe. */
final class LockAcquisition {
  private final LockDirectory directory;
  private final LeaseFileRenewer own;
  private final Environment environment;
  private @Nullable LockFile claim;
  private @Nullable LockFile queueEntry;

  LockAcquisition(LockDirectory directory, LeaseFileRenewer own, Environment environment) {
    this.directory = directory;
    this.own = own;
    this.environment = environment;
  }

  /**
   * Advances as far as it can without waiting. After a {@link StorageException} it can be called
   * again.
   *
   * @return the files that block it, the holder's first; empty once the lock is held
   */
  List<LockFile> tryAcquire() {
    own.deleteReleasedFiles();
    if (queueEntry == null && claim == null) {
      claim = writeLockFile(LockFile.Kind.CLAIM, 0);
    }
    while (true) {
      List<LockFile> live = directory.listLiveFiles(own);
      discardExpiredOwnFiles(live);
      List<LockFile> blockers = live.stream().filter(this::isBlockedBy).toList();
      if (!blockers.isEmpty()) {
        enqueueWaiter(live, blockers);
        return blockers;
      } else if (claim != null) {
        queueEntry = releaseLockFile(queueEntry);
        return blockers;
      }
      claim = writeLockFile(LockFile.Kind.CLAIM, 0);
    }
  }

  private void discardExpiredOwnFiles(List<LockFile> live) {
    if (claim != null && !live.contains(claim)) {
      claim = releaseLockFile(claim);
    }
    if (queueEntry != null && !live.contains(queueEntry)) {
      queueEntry = releaseLockFile(queueEntry);
    }
  }

  private boolean isBlockedBy(LockFile file) {
    return file.kind() == LockFile.Kind.CLAIM
        ? !file.equals(claim)
        : queueEntry == null || LockFile.QUEUE_ORDER.compare(file, queueEntry) < 0;
  }

  /** After two claims collide, only the head of the queue keeps its claim. */
  private void enqueueWaiter(List<LockFile> live, List<LockFile> blockers) {
    if (queueEntry == null) {
      queueEntry = writeLockFile(LockFile.Kind.WAIT, live.get(live.size() - 1).ticket() + 1);
      claim = releaseLockFile(claim);
    } else if (blockers.stream().anyMatch(file -> file.kind() == LockFile.Kind.WAIT)) {
      claim = releaseLockFile(claim);
    }
  }

  private LockFile writeLockFile(LockFile.Kind kind, long ticket) {
    LockFile file = LockFile.create(kind, ticket, environment);
    own.addFile(file);
    return file;
  }

  private @Nullable LockFile releaseLockFile(@Nullable LockFile file) {
    if (file != null) {
      own.releaseFile(file);
    }
    return null;
  }
}
