package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import dev.giveway.internal.conflict.WriteSet;
import dev.giveway.internal.util.CancellationToken;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Selects files from one snapshot. It splits partitions into batches by size alone, and reads a
 * batch's footers on demand, which bounds memory use on a large table.
 */
final class Planner {
  /** Bounds a plan's metadata, and the work that a cancellation discards. */
  private static final int MAX_PLAN_FILES = 2000;

  /**
   * A file over this multiple of the rest of its batch is excluded, to limit write amplification.
   */
  private static final int MAX_SIZE_RATIO = 10;

  private static final long SIZE_RATIO_THRESHOLD_BYTES = 8 << 20;

  private final Table table;
  private final Snapshot snapshot;
  private final ClusteringOptions tableOptions;
  private final UserLayouts inheritedLayouts;
  private final Map<UserLayouts.Layout, ClusteringOptions> optionsByLayout = new HashMap<>();
  private final Rewriter rewriter;
  private final CancellationToken cancellation;
  private final PlanningFilter filter;
  private final Map<List<String>, Integer> skipCounts = new LinkedHashMap<>();
  private final Set<BaseFile> unsortedFiles = new HashSet<>();
  private final Map<StoragePath, Long> rowCountsByPath = new HashMap<>();
  private final StarvationDetector starvationDetector;

  Planner(
      Clustering clustering, Snapshot snapshot, ClusteringOptions options, PlanningFilter filter) {
    this.filter = filter;
    this.table = clustering.table();
    this.snapshot = snapshot;
    this.tableOptions = options;
    this.inheritedLayouts =
        options
            .layoutHistory()
            .map(history -> history.loadLayouts(snapshot.timeline()))
            .orElseGet(UserLayouts::new);
    this.rewriter = clustering.rewriter();
    this.cancellation = clustering.cancellation();
    this.starvationDetector =
        new StarvationDetector(table.store(), snapshot.timeline(), options.insistAfter());
  }

  /** The options with the layout that {@code partition} inherits, if any. */
  ClusteringOptions getOptions(String partition) {
    return inheritedLayouts
        .findLayout(partition)
        .map(layout -> optionsByLayout.computeIfAbsent(layout, this::createOptions))
        .orElse(tableOptions);
  }

  private ClusteringOptions createOptions(UserLayouts.Layout layout) {
    return tableOptions.copyWith(builder -> {
      builder.order = LayoutHistory.getSupportedOrder(layout.order(), snapshot, rewriter);
      builder.targetFileBytes = layout.targetFileBytes();
    });
  }

  /** Batches of the eligible files, ordered by files removed per byte rewritten, highest first. */
  List<FileBatch> findCandidateBatches() {
    WriteSet reserved = ClusteringPlans.on(table).getReservedFileGroups(snapshot);
    ContentionTracker contention =
        new ContentionTracker(table, snapshot.timeline(), filter.contended());
    List<FileBatch> batches = new ArrayList<>();
    for (String partition :
        tableOptions.partitions().isEmpty()
            ? snapshot.partitions()
            : new TreeSet<>(tableOptions.partitions())) {
      ClusteringOptions options = getOptions(partition);
      List<BaseFile> eligibleFiles = new ArrayList<>();
      for (BaseFile file : snapshot.files(partition)) {
        if (inheritedLayouts.isPreserved(file.group())) {
          recordSkipped(file, "has the layout that an earlier clustering chose");
          continue;
        }
        Optional<String> reason =
            !options.hasSortColumns() && !options.isSmall(file)
                ? Optional.of("large enough")
                : reserved.contains(file.group())
                    ? Optional.of("held by a pending plan or declared by a writer")
                    : contention
                        .findBackoffReason(file.group())
                        .filter(backoffReason -> !starvationDetector.isStarved(file))
                        .or(() -> filter.exclusionReason().apply(file));
        reason.ifPresentOrElse(text -> recordSkipped(file, text), () -> eligibleFiles.add(file));
      }
      // Files written together tend to hold neighbouring rows.
      eligibleFiles.sort(Comparator.comparing(BaseFile::time).thenComparing(BaseFile::group));
      splitIntoBatches(partition, eligibleFiles, batches);
    }
    record Ranked(FileBatch batch, double score) {}
    return batches.stream()
        .map(batch -> new Ranked(batch, countRemovedFiles(batch) / (batch.bytes() + 1.0)))
        .sorted(Comparator.comparingDouble(Ranked::score).reversed())
        .map(Ranked::batch)
        .toList();
  }

  private void splitIntoBatches(String partition, List<BaseFile> files, List<FileBatch> batches) {
    ClusteringOptions options = getOptions(partition);
    int startIndex = 0;
    long batchBytes = 0;
    for (int i = 0; i < files.size(); i++) {
      if (i > startIndex
          && (i - startIndex == MAX_PLAN_FILES
              || batchBytes + files.get(i).bytes() > options.getMaxPlanBytes())) {
        batches.add(new FileBatch(partition, files.subList(startIndex, i)));
        startIndex = i;
        batchBytes = 0;
      }
      batchBytes += files.get(i).bytes();
    }
    if (startIndex < files.size()) {
      batches.add(new FileBatch(partition, files.subList(startIndex, files.size())));
    }
  }

  /**
   * Reads the footers of {@code candidate}, and returns its schema-compatible subsets that pass
   * {@link #isWorthwhile}.
   */
  List<FileBatch> refineBatch(FileBatch candidate) {
    ClusteringOptions options = getOptions(candidate.partition());
    unsortedFiles.clear();
    rowCountsByPath.clear();
    if (!options.hasSortColumns() && !isWorthwhile(candidate)) {
      recordSkipped(candidate, "no other small file to merge with");
      return List.of();
    }
    List<CompatibleFiles> fileSets = new ArrayList<>();
    for (BaseFile file : candidate.files()) {
      readLayout(file)
          .ifPresent(layout -> {
            rowCountsByPath.put(file.path(), layout.rows());
            if (options.hasSortColumns()
                && !layout.isOrderedBy(options.order())
                && layout.rows() > 1) {
              unsortedFiles.add(file);
            }
            if (unsortedFiles.contains(file) || options.isSmall(file)) {
              addToCompatibleSet(file, layout, fileSets);
            } else {
              recordSkipped(file, "large enough and in order");
            }
          });
    }
    List<FileBatch> batches = new ArrayList<>();
    for (CompatibleFiles fileSet : fileSets) {
      FileBatch batch = excludeOversizedFiles(new FileBatch(candidate.partition(), fileSet.files));
      if (isWorthwhile(batch)) {
        batches.add(batch);
      } else {
        recordSkipped(
            batch,
            fileSet
                .incompatibility
                .map(reason -> "cannot be merged with the others: " + reason)
                .orElse("no other small file to merge with"));
      }
    }
    return List.copyOf(batches);
  }

  /** Whether a part of the batch that was last refined would leave fewer files, or sort some. */
  boolean isWorthwhile(FileBatch batch) {
    return countRemovedFiles(batch) > 0 || batch.files().stream().anyMatch(unsortedFiles::contains);
  }

  private int countRemovedFiles(FileBatch batch) {
    return batch.files().size()
        - batch.outputFiles(getOptions(batch.partition()).targetFileBytes());
  }

  /** The row count of each file in the batch that was last refined. */
  Map<StoragePath, Long> getRowCounts() {
    return Map.copyOf(rowCountsByPath);
  }

  boolean isCancellable(FileBatch batch) {
    return tableOptions.cancellable()
        && batch.files().stream().noneMatch(starvationDetector::isStarved);
  }

  List<Skipped> getSkipped() {
    return skipCounts.entrySet().stream()
        .map(entry -> new Skipped(entry.getKey().get(0), entry.getValue(), entry.getKey().get(1)))
        .toList();
  }

  private Optional<Rewriter.Layout> readLayout(BaseFile file) {
    cancellation.throwIfCancelled();
    try {
      return Optional.of(rewriter.inspect(table.storage(), file));
    } catch (DamagedFileException | MissingFileException e) {
      recordSkipped(file, "unreadable: " + e.getMessage());
      return Optional.empty();
    }
  }

  private static void addToCompatibleSet(
      BaseFile file, Rewriter.Layout layout, List<CompatibleFiles> fileSets) {
    Optional<String> incompatibility = Optional.empty();
    for (CompatibleFiles fileSet : fileSets) {
      incompatibility = fileSet.layout.obstacleToUnion(layout);
      if (incompatibility.isEmpty()) {
        fileSet.layout = fileSet.layout.union(layout);
        fileSet.files.add(file);
        return;
      }
      fileSet.incompatibility = incompatibility;
    }
    fileSets.add(new CompatibleFiles(file, layout, incompatibility));
  }

  private FileBatch excludeOversizedFiles(FileBatch batch) {
    BaseFile largest = Collections.max(batch.files(), Comparator.comparingLong(BaseFile::bytes));
    long otherBytes = batch.bytes() - largest.bytes();
    if (otherBytes == 0
        || largest.bytes() <= Math.max(SIZE_RATIO_THRESHOLD_BYTES, MAX_SIZE_RATIO * otherBytes)
        || unsortedFiles.contains(largest)) {
      return batch;
    }
    recordSkipped(largest, "too large to rewrite for the little that would be added");
    return excludeOversizedFiles(batch.excludeFiles(largest::equals));
  }

  private void recordSkipped(FileBatch batch, String reason) {
    batch.files().forEach(file -> recordSkipped(file, reason));
  }

  private void recordSkipped(BaseFile file, String reason) {
    if (!filter.isOwnOutput().test(file)) {
      skipCounts.merge(List.of(file.group().partition(), reason), 1, Integer::sum);
    }
  }

  /** Files that can share an output file. */
  private static final class CompatibleFiles {
    final List<BaseFile> files = new ArrayList<>();
    Rewriter.Layout layout;
    Optional<String> incompatibility;

    CompatibleFiles(BaseFile first, Rewriter.Layout layout, Optional<String> incompatibility) {
      this.layout = layout;
      this.incompatibility = incompatibility;
      files.add(first);
    }
  }
}
