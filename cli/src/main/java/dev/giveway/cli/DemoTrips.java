package dev.giveway.cli;

import dev.giveway.GivewayException;
import dev.giveway.internal.text.TextFormatter;
import dev.giveway.records.Input;
import dev.giveway.records.TableReader;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;

/** The demo's rows, and a model of the table's expected content. Thread-safe. */
final class DemoTrips {
  private static final Schema SCHEMA =
      SchemaBuilder.record("trip")
          .fields()
          .requiredString("id")
          .requiredString("city")
          .requiredLong("ts")
          .requiredDouble("fare")
          .endRecord();
  static final TableDefinition DEFINITION =
      TableDefinition.keyedBy("id").partitionedBy("city").orderedBy("ts").withSchema(SCHEMA);

  private final Table table;
  private final AtomicLong versions = new AtomicLong();
  private final Map<String, Trip> model = new ConcurrentHashMap<>();

  private record Trip(String id, String city, long ts, double fare) {
    static Trip of(GenericRecord row) {
      return new Trip(
          row.get("id").toString(),
          row.get("city").toString(),
          (Long) row.get("ts"),
          (Double) row.get("fare"));
    }

    GenericRecord toRecord() {
      return new GenericRecordBuilder(SCHEMA)
          .set("id", id)
          .set("city", city)
          .set("ts", ts)
          .set("fare", fare)
          .build();
    }
  }

  DemoTrips(Table table) {
    this.table = table;
  }

  /** Commits a new version of {@code count} consecutive trips in each city, in small files. */
  WriteResult upsert(List<String> cities, int firstId, int count) {
    long ts = versions.incrementAndGet();
    List<Trip> trips =
        cities.stream()
            .flatMap(city ->
                IntStream.range(firstId, firstId + count)
                    .mapToObj(i ->
                        new Trip(
                            city + "-" + i,
                            city,
                            ts,
                            (500 + (i * 7919L + ts * 131) % 9000) / 100.0)))
            .toList();
    WriteResult result =
        TableWriter.on(table)
            .maxFileRows(250)
            .upsert(Input.of(trips.stream().map(Trip::toRecord).toList()));
    trips.forEach(trip -> model.merge(trip.id(), trip, (a, b) -> a.ts() > b.ts() ? a : b));
    return result;
  }

  /** Checks that each key occurs once, in its latest version, and returns the row count. */
  long verifyRows() {
    Map<String, Trip> unseen = new HashMap<>(model);
    TableReader.on(table)
        .forEach(row -> {
          Trip trip = Trip.of(row);
          if (!unseen.remove(trip.id(), trip)) {
            throw createFailure("the row " + trip + " is doubled or is not the newest version");
          }
        });
    if (!unseen.isEmpty()) {
      throw createFailure("it lacks " + TextFormatter.formatCount(unseen.size(), "row"));
    }
    return model.size();
  }

  private GivewayException createFailure(String problem) {
    return new GivewayException(
        GivewayException.Code.FAILED,
        "The demo's table is wrong: "
            + problem
            + ". Keep "
            + table.storage().location()
            + " and report this.");
  }
}
