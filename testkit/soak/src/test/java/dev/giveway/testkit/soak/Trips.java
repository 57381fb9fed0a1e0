package dev.giveway.testkit.soak;

import dev.giveway.records.Input;
import dev.giveway.storage.Storage;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;

/** The soak's table. Each row names the write that last changed it. */
final class Trips {
  static final int PARTITIONS = 8;
  static final Duration LEASE = Duration.ofSeconds(1);
  static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(4);
  static final Duration GRACE = Duration.ofSeconds(2);

  private static final Schema SCHEMA =
      SchemaBuilder.record("trip")
          .fields()
          .requiredString("id")
          .requiredString("city")
          .requiredString("author")
          .endRecord();

  private Trips() {}

  static Table create(Storage storage) {
    Table table =
        Table.builder(storage)
            .housekeeping(Housekeeping.NONE)
            .create(TableDefinition.keyedBy("id").partitionedBy("city").withSchema(SCHEMA));
    table.configure(
        Map.of(
            "lock.lease", LEASE.toMillis() + "ms",
            "heartbeat.timeout", HEARTBEAT_TIMEOUT.toMillis() + "ms",
            "abort.grace", GRACE.toMillis() + "ms",
            "plan.expiry", "10s",
            "retention", "5commits",
            "archive.keep", "6",
            "housekeeping.min-age", "1s"));
    return table;
  }

  /** A key starts with its partition. */
  static String key(int partition, String name) {
    return "city" + partition + ":" + name;
  }

  static Input rows(String author, Collection<String> keys) {
    return Input.of(
        keys.stream()
            .map(key ->
                new GenericRecordBuilder(SCHEMA)
                    .set("id", key)
                    .set("city", key.substring(0, key.indexOf(':')))
                    .set("author", author)
                    .build())
            .toList());
  }
}
