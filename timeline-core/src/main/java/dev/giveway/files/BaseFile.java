package dev.giveway.files;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;

/** One version of a file group, written by the instant with this time. */
public record BaseFile(FileGroupId group, InstantTime time, StoragePath path, long bytes)
    implements DataFile {
  public static BaseFile of(StoragePath path, long bytes) {
    DataFileName name = DataFileName.ofBaseFile(path);
    return new BaseFile(name.group(), name.time(), path, bytes);
  }
}
