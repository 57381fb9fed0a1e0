package dev.giveway.clustering;

import dev.giveway.files.WrittenFile;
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
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

/** A real table on local disk: trips keyed by id and partitioned by city. */
final class Trips {
  static final Schema SCHEMA =
      SchemaBuilder.record("trip")
          .fields()
          .requiredString("id")
          .requiredString("city")
          .requiredLong("fare")
          .endRecord();

  private Trips() {}

  static Table create(Path directory) {
    return Table.builder(directory.toString())
        .housekeeping(Housekeeping.NONE)
        .create(TableDefinition.keyedBy("id").partitionedBy("city").withSchema(SCHEMA));
  }

  static GenericRecord createTrip(String id, String city, long fare) {
    return new GenericRecordBuilder(SCHEMA)
        .set("id", id)
        .set("city", city)
        .set("fare", fare)
        .build();
  }

  /** Adds files of one row each, with the ids {@code <city>0} upward and falling fares. */
  static void insertFiles(Table table, String city, int fileCount) {
    TableWriter.on(table)
        .maxFileRows(1)
        .insert(
            Input.of(
                IntStream.range(0, fileCount)
                    .mapToObj(i -> createTrip(city + i, city, fileCount - i))
                    .toList()));
  }

  static WriteResult upsertTrip(Table table, String id, long fare) {
    return TableWriter.on(table)
        .upsert(Input.of(List.of(createTrip(id, id.substring(0, 3), fare))));
  }

  /** Each row as {@code id=fare}, sorted. */
  static List<String> readRows(Table table) {
    try (Stream<GenericRecord> rows = TableReader.on(table).rows()) {
      return rows.map(row -> row.get("id") + "=" + row.get("fare")).sorted().toList();
    }
  }

  static State getState(Table table, InstantTime time) {
    return table.timeline().find(time).orElseThrow().state();
  }

  /** The Parquet rewriter, with each task passed through {@code interceptor}. */
  static Rewriter interceptRewriter(
      BiFunction<Rewriter, RewriteTask, List<WrittenFile>> interceptor) {
    return task -> interceptor.apply(Rewriter.parquet(), task);
  }
}
