package dev.giveway.files;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;

/** A file in Hudi's log format: updates to a base file, or the change data of one commit. */
public record LogFile(FileGroupId group, InstantTime time, StoragePath path, long bytes)
    implements DataFile {
  /** Whether this is a {@code .cdc} file, which only change data capture queries read. */
  public boolean isChangeData() {
    return path.value().endsWith(".cdc");
  }
}
