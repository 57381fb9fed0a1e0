package dev.giveway.simulator;

import dev.giveway.files.FileGroupId;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.storage.StoragePath;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The table as Apache Hudi sees it, kept up to date from the store's changes. It shares no logic
 * with Giveway's own view, and knows nothing of aborted files or cancel requests.
 */
final class HudiView {
  static final String TIMELINE = ".hoodie/timeline/";

  private static final Pattern COMMIT = Pattern.compile("(\\d+)_\\d+\\.(?:replace)?commit");
  private static final Pattern PENDING =
      Pattern.compile("(\\d+)(?:\\.(?:commit|replacecommit|clustering))?\\.(?:requested|inflight)");
  private static final Pattern DATA = Pattern.compile("(p\\d+/[^_]+)_[^_]+_(\\d+)\\.parquet");

  /** The groups that each active commit replaced. */
  final NavigableMap<String, List<String>> commits = new TreeMap<>();

  final NavigableMap<String, DataFile> files = new TreeMap<>();
  private final NavigableMap<String, String> pendingFiles = new TreeMap<>();
  private final Set<String> partitions = new HashSet<>();

  record DataFile(StoragePath path, String group, String time) {}

  /** The time of the commit that a path completes. */
  static Optional<String> findCommitTime(StoragePath path) {
    return matchTimelineFile(COMMIT, path);
  }

  private static Optional<String> matchTimelineFile(Pattern pattern, StoragePath path) {
    return path.value().startsWith(TIMELINE)
        ? Optional.of(pattern.matcher(path.name()))
            .filter(Matcher::matches)
            .map(name -> name.group(1))
        : Optional.empty();
  }

  /** Returns whether the change can affect what a reader sees. */
  boolean onFileWritten(StoragePath path, byte[] content) {
    Matcher data = DATA.matcher(path.value());
    matchTimelineFile(PENDING, path).ifPresent(time -> pendingFiles.put(path.name(), time));
    Optional<String> commit = findCommitTime(path);
    if (commit.isPresent()) {
      commits.put(
          commit.get(),
          path.name().endsWith(".commit")
              ? List.of()
              : CommitMetadata.decode(content).getReplacedGroups().stream()
                  .map(FileGroupId::toString)
                  .toList());
    } else if (data.matches()) {
      files.put(path.value(), new DataFile(path, data.group(1), data.group(2)));
    } else {
      return path.name().equals(".hoodie_partition_metadata")
          && partitions.add(path.parent().value());
    }
    return true;
  }

  boolean onFileDeleted(StoragePath path) {
    matchTimelineFile(PENDING, path).ifPresent(time -> pendingFiles.remove(path.name()));
    return findCommitTime(path).map(commits::remove).isPresent()
        || files.remove(path.value()) != null;
  }

  /** The earliest write or plan that Hudi treats as pending. */
  Optional<String> findFirstPending() {
    return pendingFiles.values().stream().filter(time -> !commits.containsKey(time)).findFirst();
  }

  Collection<DataFile> listVisibleFiles() {
    Set<String> replaced =
        commits.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    Map<String, DataFile> newest = new TreeMap<>();
    for (DataFile file : files.values()) {
      boolean committed =
          commits.containsKey(file.time())
              || (!commits.isEmpty() && file.time().compareTo(commits.firstKey()) < 0);
      if (committed
          && !replaced.contains(file.group())
          && partitions.contains(file.path().parent().value())) {
        newest.merge(file.group(), file, (a, b) -> a.time().compareTo(b.time()) > 0 ? a : b);
      }
    }
    return newest.values();
  }
}
