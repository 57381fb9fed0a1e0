package dev.giveway.internal.journal;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.storage.StoragePath;

/** One operation of a journal entry: publish the staged file at {@code target}, or delete it. */
record FileOperation(boolean publish, StoragePath target) {
  FileOperation {
    boolean underMeta = target.value().startsWith(TablePaths.META + "/");
    if (!underMeta && !(publish && target.name().equals(TablePaths.PARTITION_FILE))) {
      throw new IllegalArgumentException("the journal may not change " + target);
    }
  }

  /** A heartbeat need not survive a power failure, since its owner does not. */
  boolean mustBeDurable() {
    return !target.parent().equals(TablePaths.HEARTBEATS);
  }
}
