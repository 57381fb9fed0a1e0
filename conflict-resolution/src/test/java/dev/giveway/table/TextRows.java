package dev.giveway.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.avro.SchemaBuilder;

/** Drives the write and plan APIs with data files that hold one {@code key=value} row per line. */
public final class TextRows {
  public static final TableDefinition DEFINITION =
      TableDefinition.keyedBy("id")
          .partitionedBy("city")
          .withSchema(
              SchemaBuilder.record("row")
                  .fields()
                  .requiredString("id")
                  .requiredString("city")
                  .endRecord());

  private TextRows() {}

  /** Commits one new file group, and returns its file. */
  public static BaseFile insertRows(Table table, String partition, String... rows) {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      BaseFile file = addNewFile(table, write, partition, rows);
      write.commit();
      return file;
    }
  }

  /** Commits a group's next version. */
  public static Commit updateRows(Table table, FileGroupId group, String... rows) {
    try (Write write = table.beginWrite(Operation.UPSERT)) {
      write.declare(group);
      addVersion(table, write, group, rows);
      return write.commit();
    }
  }

  public static BaseFile addNewFile(Table table, Write write, String partition, String... rows) {
    WrittenFile file = createFile(table.storage(), write.newFile(partition), List.of(rows));
    write.add(file);
    return file.file();
  }

  public static void addVersion(Table table, Write write, FileGroupId group, String... rows) {
    BaseFile old =
        write.snapshot().files(group.partition()).stream()
            .filter(file -> file.group().equals(group))
            .findFirst()
            .orElseThrow();
    BaseFile file = createFile(table.storage(), write.newVersion(group), List.of(rows)).file();
    write.add(WrittenFile.rewritten(old, file.path(), file.bytes(), rows.length, rows.length, 0));
  }

  public static WrittenFile createFile(Storage storage, StoragePath path, List<String> rows) {
    byte[] content = String.join("\n", rows).getBytes(UTF_8);
    storage.put(path, content);
    return WrittenFile.created(path, content.length, rows.size());
  }

  /** Schedules a plan that merges these files. */
  public static InstantTime schedulePlan(Table table, boolean cancellable, BaseFile... files) {
    List<ClusteringPlanMetadata.Input> inputs =
        Stream.of(files).map(file -> ClusteringPlanMetadata.Input.of(FileSlice.of(file))).toList();
    ClusteringPlanMetadata plan =
        ClusteringPlanMetadata.of(
            List.of(new ClusteringPlanMetadata.Group(inputs, 1)),
            Map.of(),
            2,
            cancellable,
            "planner");
    return ClusteringPlans.on(table)
        .schedulePlan(table.snapshot(), reserved -> Optional.of(plan))
        .orElseThrow();
  }

  /** Claims a plan and writes its output, without committing. */
  public static PlanExecution executePlan(Table table, InstantTime time) {
    PlanExecution execution = ClusteringPlans.on(table).claimPlan(time).orElseThrow();
    List<ClusteringPlanMetadata.Input> inputs =
        ClusteringPlans.on(table).readPlan(time).getInputs();
    List<String> rows =
        inputs.stream()
            .flatMap(input -> readFile(table.storage(), input.baseFile().orElseThrow()).stream())
            .toList();
    execution.add(
        createFile(table.storage(), execution.newFile(inputs.get(0).group().partition()), rows));
    return execution;
  }

  public static List<String> readRows(Table table) {
    return readRows(table, table.snapshot());
  }

  public static List<String> readRows(Table table, Snapshot snapshot) {
    return snapshot.files().stream()
        .flatMap(file -> readFile(table.storage(), file.path()).stream())
        .sorted()
        .toList();
  }

  public static List<String> readFile(Storage storage, StoragePath path) {
    return new String(storage.read(path).orElseThrow(() -> new MissingFileException(path)), UTF_8)
        .lines()
        .toList();
  }

  /** The path of every file below a directory. */
  public static List<String> listFilesRecursively(Storage storage, StoragePath directory) {
    return storage.list(directory).stream()
        .flatMap(child ->
            child.folder()
                ? listFilesRecursively(storage, child.path()).stream()
                : Stream.of(child.path().value()))
        .sorted()
        .toList();
  }

  /** The data files that carry an instant's time. */
  public static List<String> listFilesOf(Storage storage, InstantTime time) {
    return listFilesRecursively(storage, StoragePath.ROOT).stream()
        .filter(path -> path.endsWith(time + ".parquet"))
        .toList();
  }
}
