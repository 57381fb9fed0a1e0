package dev.giveway.testkit.interop;

import dev.giveway.records.Input;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

/** A table of trips, keyed by id and partitioned by city, with a plain model of its rows. */
final class Trips implements AutoCloseable {
  static final Schema SCHEMA =
      SchemaBuilder.record("trip")
          .fields()
          .requiredString("id")
          .requiredString("city")
          .requiredLong("fare")
          .endRecord();

  final Table table;
  final String path;
  final Map<String, Long> model = new TreeMap<>();

  Trips(Table table, Path directory) {
    this.table = table;
    this.path = directory.toString();
  }

  static Trips create(Path directory, TableDefinition definition) {
    return new Trips(
        Table.builder(directory.toString())
            .housekeeping(Housekeeping.NONE)
            .create(definition.withSchema(SCHEMA)),
        directory);
  }

  static Trips create(Path directory) {
    return create(directory, TableDefinition.keyedBy("id").partitionedBy("city"));
  }

  /** Each id starts with its city, as in {@code ams1}. Every new row gets a file of its own. */
  WriteResult upsert(long fare, String... ids) {
    return TableWriter.on(table).maxFileRows(1).upsert(createRows(fare, ids));
  }

  /** Rows that the model takes as written. */
  Input createRows(long fare, String... ids) {
    Stream.of(ids).forEach(id -> model.put(id, fare));
    return Input.of(
        Stream.of(ids)
            .map(id ->
                new GenericRecordBuilder(SCHEMA)
                    .set("id", id)
                    .set("city", id.substring(0, 3))
                    .set("fare", fare)
                    .build())
            .toList());
  }

  /** The same as a query. */
  String selectRows(long fare, String... ids) {
    Stream.of(ids).forEach(id -> model.put(id, fare));
    return buildQuery(fare, ids);
  }

  static String buildQuery(long fare, String... ids) {
    return Stream.of(ids)
        .map(id -> "('" + id + "', '" + id.substring(0, 3) + "', " + fare + "L)")
        .collect(Collectors.joining(", ", "select * from values ", " as v(id, city, fare)"));
  }

  List<String> getExpectedRows() {
    return model.entrySet().stream()
        .map(row -> row.getKey() + "|" + row.getValue())
        .sorted()
        .toList();
  }

  List<String> readByGiveway() {
    table.store().refresh();
    try (Stream<GenericRecord> rows = TableReader.on(table).rows()) {
      return rows.map(row -> row.get("id") + "|" + row.get("fare")).sorted().toList();
    }
  }

  State getState(InstantTime time) {
    return table.timeline().find(time).orElseThrow().state();
  }

  @Override
  public void close() {
    table.close();
  }
}
