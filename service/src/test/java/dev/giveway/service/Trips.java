package dev.giveway.service;

import dev.giveway.clustering.RewriteTask;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.WrittenFile;
import dev.giveway.records.Input;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

/** Tables of trips, keyed by id and partitioned by city, which is an id's first three letters. */
public final class Trips {
  private static final Schema SCHEMA =
      SchemaBuilder.record("trip")
          .fields()
          .requiredString("id")
          .requiredString("city")
          .requiredLong("fare")
          .endRecord();

  private Trips() {}

  public static Table create(Table.Builder builder) {
    return builder
        .housekeeping(Housekeeping.NONE)
        .create(TableDefinition.keyedBy("id").partitionedBy("city").withSchema(SCHEMA));
  }

  /** Adds files of one row each, with the ids {@code <city>0} upward. */
  public static void writeFiles(Table table, String city, int files) {
    TableWriter.on(table)
        .maxFileRows(1)
        .insert(
            Input.of(
                IntStream.range(0, files).mapToObj(i -> createTrip(city + i, files - i)).toList()));
  }

  public static WriteResult upsert(Table table, String id, long fare) {
    return TableWriter.on(table).upsert(Input.of(List.of(createTrip(id, fare))));
  }

  /** The fares by id. A duplicate id fails it. */
  public static Map<String, Long> readFares(Table table) {
    try (Stream<GenericRecord> rows = TableReader.on(table).rows()) {
      return rows.collect(
          Collectors.toMap(row -> row.get("id").toString(), row -> (Long) row.get("fare")));
    }
  }

  /** The real rewriter, with each rewrite passed through a hook. */
  public static Rewriter createRewriter(
      RewriteSettings settings, BiFunction<Rewriter, RewriteTask, List<WrittenFile>> around) {
    return task -> around.apply(Rewriter.parquet(settings), task);
  }

  private static GenericRecord createTrip(String id, long fare) {
    return new GenericRecordBuilder(SCHEMA)
        .set("id", id)
        .set("city", id.substring(0, 3))
        .set("fare", fare)
        .build();
  }
}
