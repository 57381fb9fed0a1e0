package dev.giveway.internal.layout;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import java.util.List;
import java.util.Optional;

/**
 * The files that hold a file group's rows at one instant.
 *
 * @param baseFile absent if the group has only log files
 * @param logFiles the log files that a reader merges into {@code baseFile}, in path order
 */
public record FileSlice(
    FileGroupId fileGroupId, Optional<BaseFile> baseFile, List<LogFile> logFiles) {
  /** The slice of a copy-on-write table. */
  public static FileSlice of(BaseFile baseFile) {
    return new FileSlice(baseFile.group(), Optional.of(baseFile), List.of());
  }
}
