package dev.giveway.internal.inspection;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.giveway.files.BaseFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Statistics of file sizes, in bytes. Percentiles use the nearest rank. */
public record FileSizes(
    int files,
    long bytes,
    long min,
    long p10,
    long p50,
    long mean,
    long p95,
    long max,
    long stdDev,
    List<Bucket> histogram) {

  /** The number of files whose size is at least {@code from} and less than twice that. */
  public record Bucket(long from, long files) {}

  /** The statistics of one partition. */
  public record Partition(String partition, @JsonUnwrapped FileSizes sizes) {}

  /** The statistics of a table, and of each partition in order of path. */
  public record ByPartition(FileSizes table, List<Partition> partitions) {}

  public static ByPartition groupByPartition(Collection<BaseFile> files) {
    List<Partition> partitions = new ArrayList<>();
    files.stream()
        .collect(
            Collectors.groupingBy(
                file -> file.group().partition(), TreeMap::new, Collectors.toList()))
        .forEach((path, group) -> partitions.add(new Partition(path, of(group))));
    return new ByPartition(of(files), partitions);
  }

  private static FileSizes of(Collection<BaseFile> files) {
    return of(files.stream().mapToLong(BaseFile::bytes));
  }

  static FileSizes of(LongStream sizes) {
    long[] sorted = sizes.sorted().toArray();
    double mean = LongStream.of(sorted).average().orElse(0);
    double variance =
        LongStream.of(sorted)
            .mapToDouble(size -> Math.pow((double) size - mean, 2))
            .average()
            .orElse(0);
    Map<Long, Long> fileCounts = new TreeMap<>();
    for (long size : sorted) {
      fileCounts.merge(Long.highestOneBit(Math.max(1, size)), 1L, Long::sum);
    }
    return new FileSizes(
        sorted.length,
        LongStream.of(sorted).sum(),
        getPercentile(sorted, 0),
        getPercentile(sorted, 10),
        getPercentile(sorted, 50),
        Math.round(mean),
        getPercentile(sorted, 95),
        getPercentile(sorted, 100),
        Math.round(Math.sqrt(variance)),
        fileCounts.entrySet().stream()
            .map(bucket -> new Bucket(bucket.getKey(), bucket.getValue()))
            .toList());
  }

  private static long getPercentile(long[] sorted, long percent) {
    int rank = (int) Math.max(1, (percent * sorted.length + 99) / 100);
    return sorted.length == 0 ? 0 : sorted[rank - 1];
  }
}
