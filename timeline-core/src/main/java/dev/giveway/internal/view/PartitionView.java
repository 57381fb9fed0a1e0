package dev.giveway.internal.view;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.LogFile;
import dev.giveway.internal.layout.FileSlice;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The live files of one partition.
 *
 * @param slices the latest recorded slice of each file group that is not replaced, in group order
 * @param missingGroups the groups whose base file in {@code slices} is not on storage
 * @param unrecordedGroups the groups that have only unrecorded files, which Hudi reads when it
 *     lists directories
 */
public record PartitionView(
    List<FileSlice> slices, Set<FileGroupId> missingGroups, Set<FileGroupId> unrecordedGroups) {
  public Optional<FileSlice> findSlice(FileGroupId group) {
    FileSlice key = new FileSlice(group, Optional.empty(), List.of());
    int index = Collections.binarySearch(slices, key, Comparator.comparing(FileSlice::fileGroupId));
    return index < 0 ? Optional.empty() : Optional.of(slices.get(index));
  }

  public Optional<BaseFile> findBaseFile(FileGroupId group) {
    return findSlice(group).flatMap(FileSlice::baseFile);
  }

  /** Copies the base files of {@link #slices}, in group order. */
  public List<BaseFile> getBaseFiles() {
    return slices.stream().map(FileSlice::baseFile).flatMap(Optional::stream).toList();
  }

  /** Copies the log files of {@link #slices}, in path order. */
  public List<LogFile> getLogFiles() {
    return slices.stream()
        .flatMap(slice -> slice.logFiles().stream())
        .sorted(Comparator.comparing(LogFile::path))
        .toList();
  }

  public boolean hasLiveFiles() {
    return !slices.isEmpty();
  }
}
