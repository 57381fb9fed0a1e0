package dev.giveway.internal.inspection;

import dev.giveway.internal.metadata.AbortRecord;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.List;

/** The process that aborted an instant, and the files that its rollback deleted. */
public record AbortReport(
    String abortedBy, InstantTime rollback, long deletedBytes, List<StoragePath> deletedFiles) {
  static AbortReport of(AbortRecord abort) {
    return new AbortReport(
        abort.abortedBy(), abort.rollback(), abort.deletedBytes(), abort.deletedFiles());
  }
}
