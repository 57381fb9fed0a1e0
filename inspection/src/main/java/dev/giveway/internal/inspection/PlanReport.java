package dev.giveway.internal.inspection;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.giveway.clustering.ClusteringPlan;
import dev.giveway.files.DataFileName;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.Timeline;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * A clustering plan, with its file sizes and overlapping instants.
 *
 * @param before the input sizes; empty if an input is cleaned and its commit is archived
 * @param after the output sizes, once the plan has completed
 */
public record PlanReport(
    boolean cancellable,
    RowOrder.Kind order,
    List<String> sortColumns,
    long targetFileBytes,
    String strategy,
    Optional<FileSizes> before,
    Optional<FileSizes> after,
    List<Group> groups) {

  /** Inputs that are rewritten together, and the instants that change any of them. */
  public record Group(
      int outputFiles, Optional<Long> bytes, List<InstantTime> overlaps, List<InputFile> inputs) {}

  /** {@code name} is the base file's path, or the file group if it has only log files. */
  public record InputFile(
      String name, String partition, Optional<Long> bytes, List<InstantTime> overlaps) {
    @JsonValue
    @Override
    public String toString() {
      return name;
    }
  }

  static PlanReport of(
      Table table, Timeline timeline, InstantDetails instant, List<Overlap> overlaps) {
    InstantDetails.Plan details = instant.plan().orElseThrow();
    ClusteringPlanMetadata metadata = details.content();
    ClusteringPlan plan = new ClusteringPlan(instant.time(), metadata);
    InputIndex index =
        new InputIndex(readFileSizes(table, timeline, metadata.getInputs()), overlaps);
    return new PlanReport(
        details.cancellable(),
        plan.order().kind(),
        plan.order().columns(),
        plan.targetFileBytes(),
        metadata.strategy(),
        index.findSizes(metadata.getInputs()).map(FileSizes::of),
        instant
            .commit()
            .map(commit -> FileSizes.of(commit.stats().stream().mapToLong(WriteStat::bytes))),
        metadata.groups().stream().map(index::describeGroup).toList());
  }

  private static Map<StoragePath, Long> readFileSizes(
      Table table, Timeline timeline, List<ClusteringPlanMetadata.Input> inputs) {
    List<StoragePath> files = getBaseFiles(inputs);
    Map<StoragePath, Long> sizes = new HashMap<>();
    files.stream()
        .map(StoragePath::parent)
        .distinct()
        .flatMap(directory -> table.storage().list(directory).stream())
        .forEach(file -> sizes.put(file.path(), file.bytes()));
    // The size of a cleaned file is still in the commit that wrote it.
    files.stream()
        .filter(file -> !sizes.containsKey(file))
        .flatMap(file -> DataFileName.parse(file).stream())
        .map(DataFileName::time)
        .distinct()
        .toList()
        .stream()
        .flatMap(time -> timeline.find(time).stream())
        .flatMap(writer -> new InstantInspector(table).inspect(writer).commit().stream())
        .flatMap(commit -> commit.stats().stream())
        .forEach(stat -> sizes.putIfAbsent(StoragePath.of(stat.path()), stat.bytes()));
    return sizes;
  }

  private static List<StoragePath> getBaseFiles(List<ClusteringPlanMetadata.Input> inputs) {
    return inputs.stream().flatMap(input -> input.baseFile().stream()).toList();
  }

  private record InputIndex(Map<StoragePath, Long> sizes, List<Overlap> overlaps) {
    Group describeGroup(ClusteringPlanMetadata.Group group) {
      return new Group(
          group.outputFiles(),
          findSizes(group.inputs()).map(LongStream::sum),
          findOverlaps(group.inputs()),
          group.inputs().stream().map(this::describeInput).toList());
    }

    InputFile describeInput(ClusteringPlanMetadata.Input input) {
      return new InputFile(
          input.baseFile().map(StoragePath::value).orElse(input.group().toString()),
          input.group().partition(),
          findSizes(List.of(input)).map(LongStream::sum),
          findOverlaps(List.of(input)));
    }

    /** Returns empty unless the size of every base file is known. */
    Optional<LongStream> findSizes(List<ClusteringPlanMetadata.Input> inputs) {
      List<StoragePath> files = getBaseFiles(inputs);
      return sizes.keySet().containsAll(files)
          ? Optional.of(files.stream().mapToLong(file -> sizes.getOrDefault(file, 0L)))
          : Optional.empty();
    }

    List<InstantTime> findOverlaps(List<ClusteringPlanMetadata.Input> inputs) {
      Set<FileGroup> groups =
          Set.copyOf(
              FileGroup.of(inputs.stream().map(ClusteringPlanMetadata.Input::group).toList()));
      return overlaps.stream()
          .filter(overlap -> overlap.fileGroups().stream().anyMatch(groups::contains))
          .map(Overlap::time)
          .toList();
    }
  }
}
