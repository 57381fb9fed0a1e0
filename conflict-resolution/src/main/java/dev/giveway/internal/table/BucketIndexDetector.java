package dev.giveway.internal.table;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.TableInstant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Recognizes a bucket index, which Hudi does not record in {@code hoodie.properties}. A bucket's
 * file id is a random UUID whose first eight characters are the bucket number, and one random id in
 * 43,000 has that form too. So an id counts only together with other ids, or with its file's keys.
 */
public final class BucketIndexDetector {
  private static final Pattern BUCKET_FILE_ID = Pattern.compile("000\\d{5}-.*");
  private static final StoragePath METADATA_DIRECTORY = TablePaths.META.resolve(".bucket_index");
  private static final int UUID_LENGTH = 36;
  private static final int MAX_COMMIT_COUNT = 10;

  /** The probability that this many random UUIDs all have the form is about 1e-14. */
  private static final int CONCLUSIVE_ID_COUNT = 3;

  private final TableStore store;
  private final List<WriteStat> candidates;

  /** Reads the latest of {@code commits} now, since archival can remove them later. */
  public BucketIndexDetector(TableStore store, List<TableInstant> commits) {
    this.store = store;
    this.candidates = listCandidates(store, commits);
  }

  /** One file for each UUID of the latest commits that wrote nothing but bucket-like ids. */
  private static List<WriteStat> listCandidates(TableStore store, List<TableInstant> commits) {
    Map<String, WriteStat> byUuid = new LinkedHashMap<>();
    int commitCount = 0;
    for (int i = commits.size() - 1;
        i >= 0 && commitCount < MAX_COMMIT_COUNT && byUuid.size() < CONCLUSIVE_ID_COUNT;
        i--) {
      List<WriteStat> stats = store.getInstantReader().readCommit(commits.get(i)).stats();
      if (!stats.stream().allMatch(stat -> hasBucketForm(stat.group().fileId()))) {
        break;
      }
      for (WriteStat stat : stats) {
        // The files of one Spark task share a UUID, and differ in a suffix.
        String fileId = stat.group().fileId();
        byUuid.putIfAbsent(fileId.substring(0, Math.min(fileId.length(), UUID_LENGTH)), stat);
      }
      commitCount += stats.isEmpty() ? 0 : 1;
    }
    return byUuid.values().stream().limit(CONCLUSIVE_ID_COUNT).toList();
  }

  private static boolean hasBucketForm(String fileId) {
    return BUCKET_FILE_ID.matcher(fileId).matches();
  }

  /**
   * Describes what shows a bucket index, if anything does.
   *
   * @param liveFiles lists the live base files of a partition
   */
  public Optional<String> findEvidence(Function<String, List<BaseFile>> liveFiles) {
    if (!store.getStorage().names(METADATA_DIRECTORY).isEmpty()) {
      return Optional.of("directory " + METADATA_DIRECTORY);
    }
    boolean confirmed =
        candidates.size() == CONCLUSIVE_ID_COUNT
            || candidates.stream()
                .allMatch(stat -> isBucket(stat, liveFiles.apply(stat.group().partition())));
    return candidates.stream()
        .findFirst()
        .filter(stat -> confirmed)
        .map(stat -> "file id " + stat.group().fileId());
  }

  private boolean isBucket(WriteStat stat, List<BaseFile> partition) {
    if (!partition.stream().allMatch(file -> hasBucketForm(file.group().fileId()))) {
      return false;
    }
    List<String> keys =
        partition.stream()
            .filter(file -> file.group().equals(stat.group()))
            .findFirst()
            .map(file -> BucketKeys.readSample(store.getStorage(), file))
            .orElse(List.of());
    int bucket = Integer.parseInt(stat.group().fileId().substring(0, 8));
    return BucketKeys.canHashTo(bucket, keys, store.getConfig().keyFields());
  }
}
