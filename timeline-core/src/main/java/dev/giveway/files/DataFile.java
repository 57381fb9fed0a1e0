package dev.giveway.files;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;

/** A file of a file group. */
public sealed interface DataFile permits BaseFile, LogFile {
  FileGroupId group();

  /** The instant time in the file's name. */
  InstantTime time();

  StoragePath path();

  long bytes();
}
