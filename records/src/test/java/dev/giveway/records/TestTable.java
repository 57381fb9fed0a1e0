package dev.giveway.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.GivewayException;
import dev.giveway.GivewayException.Code;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.metadata.ClusteringPlanMetadata;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ClusteringPlans;
import dev.giveway.table.Operation;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.table.Write;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.InstantTime;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/** A table in memory, fed and read as JSON in which ' stands for a double quote. */
final class TestTable {
  static final Schema TRIPS =
      parseSchema(
          "id:'string'",
          "ts:?'long'",
          "city:?'string'",
          "v:?'string'",
          "_hoodie_is_deleted:?'boolean'");
  static final TableDefinition BY_CITY =
      TableDefinition.keyedBy("id").partitionedBy("city").orderedBy("ts").withSchema(TRIPS);
  static final String DATE = "{'type':'int','logicalType':'date'}";
  static final String MICROS = "{'type':'long','logicalType':'timestamp-micros'}";

  final ManualEnvironment environment = new ManualEnvironment();
  final MemoryStorage memory = new MemoryStorage(environment);
  final HookedStorage storage = new HookedStorage(memory);
  final Table table;
  final TableWriter writer;
  private final Path directory;

  TestTable(Path directory, TableDefinition definition) {
    this.directory = directory;
    table = Table.builder(storage).environment(environment).create(definition);
    writer = TableWriter.on(table).executor(Runnable::run);
  }

  /** Each column is {@code name:type}, with {@code ?} before a type that is nullable. */
  static Schema parseSchema(String... columns) {
    String fields =
        Stream.of(columns)
            .map(column -> column.split(":", 2))
            .map(c ->
                "{'name':'"
                    + c[0]
                    + "','type':"
                    + (c[1].startsWith("?")
                        ? "['null'," + c[1].substring(1) + "],'default':null}"
                        : c[1] + "}"))
            .collect(Collectors.joining(","));
    return new Schema.Parser()
        .parse(("{'type':'record','name':'row','fields':[" + fields + "]}").replace('\'', '"'));
  }

  static String createDecimal(int precision, int scale) {
    return "{'type':'bytes','logicalType':'decimal','precision':"
        + precision
        + ",'scale':"
        + scale
        + "}";
  }

  static GenericRecord createRow(Schema schema, Object... values) {
    GenericRecord row = new GenericData.Record(schema);
    for (int i = 0; i < values.length; i++) {
      row.put(i, values[i]);
    }
    return row;
  }

  /**
   * Each trip is its id, ts, city, v and deletion mark, with spaces between. The last ones may be
   * left out.
   */
  static Input createTrips(String... trips) {
    return Input.of(
        Stream.of(trips)
            .map(trip -> Arrays.copyOf(trip.split(" "), 5))
            .map(t ->
                createRow(
                    TRIPS,
                    t[0],
                    t[1].equals("null") ? null : Long.valueOf(t[1]),
                    t[2],
                    t[3],
                    t[4] != null))
            .toList());
  }

  /** A concurrent writer whose storage calls bypass the hooks. */
  TableWriter createConcurrentWriter() {
    return TableWriter.on(
            Table.builder(memory).environment(environment.createProcess("concurrent")).open())
        .executor(Runnable::run);
  }

  Input createJsonInput(String... lines) {
    return Input.files(
        writeFile("rows.jsonl", String.join("\n", lines).replace('\'', '"').getBytes(UTF_8)));
  }

  Path writeFile(String name, byte[] content) {
    try {
      return Files.write(directory.resolve(name), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<String> readLines() {
    return readLines(TableReader.on(table));
  }

  static List<String> readLines(TableReader reader) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (JsonRows json = JsonRows.to(out)) {
      reader.forEach(json::write);
    }
    return out.toString(UTF_8).replace('"', '\'').lines().sorted().toList();
  }

  List<String> readTrips() {
    return readColumns("id", "ts", "city", "v");
  }

  List<String> readColumns(String... names) {
    return readColumns(table, names);
  }

  static List<String> readColumns(Table table, String... names) {
    return TableReader.on(table)
        .withMetaColumns()
        .rows()
        .map(row ->
            Stream.of(names)
                .map(name -> String.valueOf(row.get(name)))
                .collect(Collectors.joining(" ")))
        .sorted()
        .toList();
  }

  /** Asserts that an action is rejected with this message, and that it only read from storage. */
  void assertRejected(Runnable action, String... words) {
    List<String> changes = new ArrayList<>();
    storage.addBeforeHook((operation, path) -> {
      if (!Set.of("read", "open", "stat", "list", "names").contains(operation)) {
        changes.add(operation + " " + path);
      }
    });
    GivewayException rejection = catchThrowableOfType(GivewayException.class, action::run);
    storage.clearHooks();
    assertThat(rejection).isNotNull().hasMessageContainingAll(words);
    assertThat(rejection.code()).isEqualTo(Code.REFUSED);
    assertThat(changes).isEmpty();
  }

  /** Commits a file that another engine might have written. */
  void commitForeign(String partition, byte[] parquet, Schema schema) {
    try (Write write = table.beginWrite(Operation.INSERT)) {
      StoragePath path = write.newFile(partition);
      storage.put(path, parquet);
      write.add(WrittenFile.created(path, parquet.length, 1));
      if (schema != null) {
        write.schema(schema);
      }
      write.commit();
    }
  }

  /** Schedules a plan over every file. */
  InstantTime schedulePlan(boolean cancellable) {
    Snapshot snapshot = table.snapshot();
    List<ClusteringPlanMetadata.Input> inputs =
        snapshot.files().stream()
            .map(file -> ClusteringPlanMetadata.Input.of(FileSlice.of(file)))
            .toList();
    ClusteringPlanMetadata plan =
        ClusteringPlanMetadata.of(
            List.of(new ClusteringPlanMetadata.Group(inputs, 1)), Map.of(), 2, cancellable, "test");
    return ClusteringPlans.on(table)
        .schedulePlan(snapshot, busy -> Optional.of(plan))
        .orElseThrow();
  }
}
