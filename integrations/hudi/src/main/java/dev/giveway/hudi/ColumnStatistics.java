package dev.giveway.hudi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hudi.common.model.HoodieCommitMetadata;
import org.apache.hudi.common.model.HoodieDeltaWriteStat;
import org.apache.hudi.common.model.HoodieWriteStat;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.util.Option;
import org.apache.hudi.common.util.ParquetUtils;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.metadata.HoodieIndexVersion;
import org.apache.hudi.metadata.HoodieTableMetadataUtil;
import org.apache.hudi.stats.HoodieColumnRangeMetadata;
import org.apache.hudi.storage.StoragePath;
import org.jspecify.annotations.Nullable;

/**
 * Corrects the column ranges that Hudi would derive from a commit's footers, where data skipping
 * would otherwise drop rows that match.
 *
 * <ul>
 *   <li>A chunk with NaN has no bounds, which Hudi reads as 0 to 0.
 *   <li>Hudi merges the ranges of row groups and of files in Java's order (UTF-16 code units,
 *       signed bytes), while queries compare them as unsigned bytes.
 * </ul>
 */
@SuppressWarnings({"rawtypes", "unchecked"}) // Hudi's signatures have a raw Comparable.
final class ColumnStatistics {
  private final HoodieTableMetaClient table;
  private final List<String> columns;
  private final HoodieIndexVersion version;
  private final boolean hasBloomFilterIndex;

  private ColumnStatistics(
      HoodieCommitMetadata commit, HoodieTableMetaClient table, HoodieWriteConfig config) {
    this.table = table;
    this.columns =
        List.copyOf(
            HoodieTableMetadataUtil.getColumnsToIndex(
                    commit,
                    table,
                    config.getMetadataConfig(),
                    Option.of(config.getRecordMerger().getRecordType()))
                .keySet());
    this.version =
        HoodieTableMetadataUtil.existingIndexVersionOrDefault(
            HoodieTableMetadataUtil.PARTITION_NAME_COLUMN_STATS, table);
    this.hasBloomFilterIndex = config.getMetadataConfig().isBloomFilterIndexEnabled();
  }

  /**
   * Attaches the corrected ranges to the write stats of {@code commit}, which is then fit only for
   * the metadata table's writer. A file whose ranges Hudi derives correctly is left unchanged.
   */
  static void correctRanges(
      HoodieCommitMetadata commit, HoodieTableMetaClient table, HoodieWriteConfig config) {
    if (config.getMetadataConfig().isColumnStatsIndexEnabled()
        && !commit.getWriteStats().isEmpty()) {
      ColumnStatistics statistics = new ColumnStatistics(commit, table, config);
      commit
          .getPartitionToWriteStats()
          .replaceAll((partition, stats) -> statistics.correctPartition(stats));
    }
  }

  private record FileRanges(
      HoodieWriteStat stat,
      Map<String, HoodieColumnRangeMetadata<Comparable>> derived,
      Map<String, HoodieColumnRangeMetadata<Comparable>> corrected) {}

  private List<HoodieWriteStat> correctPartition(List<HoodieWriteStat> stats) {
    List<FileRanges> files = stats.stream().map(this::readRanges).toList();
    widenWhereOrdersDisagree(files);
    List<HoodieWriteStat> result = new ArrayList<>();
    for (FileRanges file : files) {
      if (file.corrected.equals(file.derived)) {
        result.add(file.stat);
      } else {
        result.addAll(attachRanges(file.stat, file.corrected));
      }
    }
    return result;
  }

  private FileRanges readRanges(HoodieWriteStat stat) {
    List<HoodieColumnRangeMetadata<Comparable>> chunks =
        new ChunkRangeReader()
            .readColumnStatsFromMetadata(
                table.getStorage(),
                new StoragePath(table.getBasePath(), stat.getPath()),
                columns,
                version);
    return new FileRanges(
        stat,
        mergeByColumn(chunks.stream(), HoodieColumnRangeMetadata::merge),
        mergeByColumn(
            chunks.stream().map(ColumnStatistics::coverNan), ColumnStatistics::mergeInQueryOrder));
  }

  /** Returns the range of each column chunk, where Hudi's reader returns one per column. */
  private static final class ChunkRangeReader extends ParquetUtils {
    @Override
    public List<HoodieColumnRangeMetadata<Comparable>> mergeColumnStats(
        Stream<HoodieColumnRangeMetadata<Comparable>> chunks) {
      return chunks.toList();
    }
  }

  /**
   * Parquet readers widen a stored minimum of zero to -0.0, so +0.0 means that there are no bounds.
   * NaN itself cannot be the maximum: Hudi filters the ranges in Spark's cache, which prunes
   * batches by statistics that ignore NaN.
   */
  private static HoodieColumnRangeMetadata<Comparable> coverNan(
      HoodieColumnRangeMetadata<Comparable> chunk) {
    if (chunk.getNullCount() == chunk.getValueCount()) {
      return chunk;
    } else if (Objects.equals(chunk.getMinValue(), 0d)) {
      return withBounds(chunk, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);
    }
    return Objects.equals(chunk.getMinValue(), 0f)
        ? withBounds(chunk, Float.NEGATIVE_INFINITY, Float.POSITIVE_INFINITY)
        : chunk;
  }

  /**
   * Every later commit merges these files' ranges into the partition's again. If Java's order gets
   * that wrong, each file takes the range of all, which no order can narrow.
   */
  private static void widenWhereOrdersDisagree(List<FileRanges> files) {
    List<HoodieColumnRangeMetadata<Comparable>> ranges =
        files.stream().map(file -> file.corrected.values()).flatMap(Collection::stream).toList();
    var derived = mergeByColumn(ranges.stream(), HoodieColumnRangeMetadata::merge);
    mergeByColumn(ranges.stream(), ColumnStatistics::mergeInQueryOrder)
        .forEach((column, whole) -> {
          if (!whole.equals(derived.get(column))) {
            for (FileRanges file : files) {
              file.corrected.computeIfPresent(
                  column,
                  (name, range) -> withBounds(range, whole.getMinValue(), whole.getMaxValue()));
            }
          }
        });
  }

  /**
   * Hudi takes partition statistics only from a delta write stat, and bloom filters only from a
   * plain one. So with a bloom filter index the file is listed as both.
   */
  private List<HoodieWriteStat> attachRanges(
      HoodieWriteStat plain, Map<String, HoodieColumnRangeMetadata<Comparable>> ranges) {
    HoodieDeltaWriteStat delta = new HoodieDeltaWriteStat();
    delta.setPartitionPath(plain.getPartitionPath());
    delta.setFileId(plain.getFileId());
    delta.setPath(plain.getPath());
    delta.setFileSizeInBytes(plain.getFileSizeInBytes());
    delta.setRecordsStats(ranges);
    if (hasBloomFilterIndex) {
      // The record index compares a file with its predecessor, and must see each key once.
      delta.setPrevBaseFile(new StoragePath(plain.getPath()).getName());
      plain.setRecordsStats(new HashMap<>());
      return List.of(plain, delta);
    }
    delta.setPrevBaseFile(plain.getPrevBaseFile());
    delta.setNumInserts(plain.getNumInserts());
    delta.setNumDeletes(plain.getNumDeletes());
    delta.setTotalWriteBytes(plain.getTotalWriteBytes());
    return List.of(delta);
  }

  private static Map<String, HoodieColumnRangeMetadata<Comparable>> mergeByColumn(
      Stream<HoodieColumnRangeMetadata<Comparable>> ranges,
      BinaryOperator<HoodieColumnRangeMetadata<Comparable>> merge) {
    return ranges.collect(
        toMap(HoodieColumnRangeMetadata::getColumnName, Function.identity(), merge, HashMap::new));
  }

  private static HoodieColumnRangeMetadata<Comparable> mergeInQueryOrder(
      HoodieColumnRangeMetadata<Comparable> left, HoodieColumnRangeMetadata<Comparable> right) {
    List<Comparable> bounds =
        Stream.of(left.getMinValue(), left.getMaxValue(), right.getMinValue(), right.getMaxValue())
            .filter(Objects::nonNull)
            .sorted(ColumnStatistics::compareInQueryOrder)
            .toList();
    HoodieColumnRangeMetadata<Comparable> merged = HoodieColumnRangeMetadata.merge(left, right);
    return bounds.isEmpty()
        ? merged
        : withBounds(merged, bounds.get(0), bounds.get(bounds.size() - 1));
  }

  private static int compareInQueryOrder(Comparable left, Comparable right) {
    return left instanceof String || left instanceof ByteBuffer
        ? Arrays.compareUnsigned(toBytes(left), toBytes(right))
        : left.compareTo(right);
  }

  private static byte[] toBytes(Object bound) {
    if (bound instanceof ByteBuffer buffer) {
      byte[] bytes = new byte[buffer.remaining()];
      buffer.duplicate().get(bytes);
      return bytes;
    }
    return bound.toString().getBytes(UTF_8);
  }

  private static HoodieColumnRangeMetadata<Comparable> withBounds(
      HoodieColumnRangeMetadata<Comparable> range,
      @Nullable Comparable min,
      @Nullable Comparable max) {
    return HoodieColumnRangeMetadata.<Comparable>create(
        range.getFilePath(),
        range.getColumnName(),
        min,
        max,
        range.getNullCount(),
        range.getValueCount(),
        range.getTotalSize(),
        range.getTotalUncompressedSize(),
        range.getValueMetadata());
  }
}
