package dev.giveway.internal.timeline;

import dev.giveway.GivewayException;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.DiskSpace;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StorageFullException;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that holds disk space for the operations that free space. Each of those must write to the
 * journal before it may delete anything, which a full disk would otherwise prevent. Thread-safe.
 */
public final class EmergencySpace {
  private static final Logger LOG = LoggerFactory.getLogger(EmergencySpace.class);
  private static final long MAX_BYTES = 1 << 20;
  private static final int DISK_FRACTION = 32;

  private final Storage storage;

  EmergencySpace(Storage storage) {
    this.storage = storage;
  }

  /**
   * Runs an operation that frees space. If the disk is full, this deletes the file and runs the
   * operation again, so it must be safe to repeat.
   */
  public <T> T runReleasingIfFull(Supplier<T> operation) {
    try {
      return operation.get();
    } catch (GivewayException failure) {
      if (!isCausedByFullDisk(failure) || storage.stat(TablePaths.EMERGENCY_SPACE).isEmpty()) {
        throw failure;
      }
    }
    storage.delete(TablePaths.EMERGENCY_SPACE);
    try {
      return operation.get();
    } finally {
      // Even if nothing was freed, or other files would take the space before the next attempt.
      allocateSpace(space -> Math.min(getFileBytes(space), space.availableBytes() * 15 / 16));
    }
  }

  /** Creates the file if it is missing or short, and the disk has space. It never throws. */
  public void allocateSpace() {
    allocateSpace(
        space -> space.availableBytes() >= 2 * getFileBytes(space) ? getFileBytes(space) : 0);
  }

  private void allocateSpace(ToLongFunction<DiskSpace> sizer) {
    try {
      long bytes = storage.getDiskSpace().map(sizer::applyAsLong).orElse(0L);
      if (bytes > 0
          && storage
              .stat(TablePaths.EMERGENCY_SPACE)
              .filter(file -> file.bytes() >= bytes)
              .isEmpty()) {
        // Random, since a file system that compresses would store zeros in no space.
        byte[] content = new byte[(int) bytes];
        new SplittableRandom(storage.location().hashCode()).nextBytes(content);
        storage.put(TablePaths.EMERGENCY_SPACE, content);
      }
    } catch (StorageException e) {
      LOG.debug("Could not create {}", TablePaths.EMERGENCY_SPACE, e);
    }
  }

  /** Whether the disk has less space available than the file takes. */
  public boolean isDiskFull() {
    return storage
        .getDiskSpace()
        .filter(space -> space.availableBytes() < getFileBytes(space))
        .isPresent();
  }

  private static long getFileBytes(DiskSpace space) {
    return Math.min(MAX_BYTES, space.totalBytes() / DISK_FRACTION);
  }

  /** Hudi's writer of the metadata table reports a full disk with exceptions of its own. */
  private boolean isCausedByFullDisk(GivewayException failure) {
    return failure instanceof StorageFullException
        || failure.getCause() instanceof StorageFullException
        || (failure.code() == GivewayException.Code.FAILED && isDiskFull());
  }
}
