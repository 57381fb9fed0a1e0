package dev.giveway.internal.layout;

import dev.giveway.internal.HudiKeys;
import dev.giveway.storage.StoragePath;
import java.util.Optional;
import java.util.function.Function;

/** What depends on the table version. Hudi numbers the layouts in the same way. */
public sealed interface TimelineLayout {
  /** The layout of a table, given a lookup in its {@code hoodie.properties}. */
  static TimelineLayout of(int tableVersion, Function<String, Optional<String>> properties) {
    String historyPath = properties.apply(HudiKeys.HISTORY_PATH).orElse("history");
    return tableVersion < 8
        ? new V1(historyPath)
        : new V2(properties.apply(HudiKeys.TIMELINE_PATH).orElse("timeline"), historyPath);
  }

  /** The directory of the active timeline. */
  StoragePath getTimelineDirectory();

  /** The directory of the archived timeline, relative to {@link #getTimelineDirectory}. */
  String historyPath();

  /** The directory of the archived timeline. It has files only if {@link #hasReadableHistory}. */
  default StoragePath getHistoryDirectory() {
    return getTimelineDirectory().resolve(historyPath());
  }

  /** Whether the archived timeline is the LSM tree of Parquet files that Giveway reads. */
  boolean hasReadableHistory();

  /** Whether a log file's name has the time of its commit, and not that of its base file. */
  boolean hasCommitTimeInLogNames();

  /** Whether Giveway can write this layout's instant files. */
  boolean isWritable();

  /** Table version 6: instant files are directly in {@code .hoodie}, with no completion time. */
  record V1(String historyPath) implements TimelineLayout {
    @Override
    public StoragePath getTimelineDirectory() {
      return TablePaths.META;
    }

    @Override
    public boolean hasReadableHistory() {
      return false;
    }

    @Override
    public boolean hasCommitTimeInLogNames() {
      return false;
    }

    @Override
    public boolean isWritable() {
      return false;
    }
  }

  /** Table versions 8 and 9. */
  record V2(String timelinePath, String historyPath) implements TimelineLayout {
    @Override
    public StoragePath getTimelineDirectory() {
      return TablePaths.META.resolve(timelinePath);
    }

    @Override
    public boolean hasReadableHistory() {
      return true;
    }

    @Override
    public boolean hasCommitTimeInLogNames() {
      return true;
    }

    @Override
    public boolean isWritable() {
      return true;
    }
  }
}
