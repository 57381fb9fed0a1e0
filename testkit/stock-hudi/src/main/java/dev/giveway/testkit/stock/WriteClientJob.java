package dev.giveway.testkit.stock;

import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.hudi.client.SparkRDDWriteClient;
import org.apache.hudi.client.common.HoodieSparkEngineContext;
import org.apache.hudi.common.model.HoodieAvroRecord;
import org.apache.hudi.common.model.HoodieKey;
import org.apache.hudi.common.model.HoodieRecord;
import org.apache.hudi.common.model.OverwriteWithLatestAvroPayload;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.common.table.TableSchemaResolver;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A job built directly on Hudi's write client. Like Hudi Streamer, it reads no table property. */
final class WriteClientJob {
  private WriteClientJob() {}

  /**
   * Upserts rows that have the table's columns, keyed by id, partitioned by city, and ordered by ts
   * if any.
   */
  static void upsert(Dataset<Row> rows, String table, Map<String, String> options) {
    JavaSparkContext spark = JavaSparkContext.fromSparkContext(rows.sparkSession().sparkContext());
    HoodieSparkEngineContext engine = new HoodieSparkEngineContext(spark);
    Schema schema = readSchema(engine, table);
    List<HoodieRecord<OverwriteWithLatestAvroPayload>> records =
        rows.collectAsList().stream().map(row -> toRecord(row, schema)).toList();
    HoodieWriteConfig config =
        HoodieWriteConfig.newBuilder()
            .withPath(table)
            .withSchema(schema.toString())
            .withEmbeddedTimelineServerEnabled(Boolean.getBoolean(SparkLauncher.ISOLATED_PROPERTY))
            .withProps(options)
            .build();
    try (SparkRDDWriteClient<OverwriteWithLatestAvroPayload> client =
        new SparkRDDWriteClient<>(engine, config)) {
      String instant = client.startCommit();
      client.commit(instant, client.upsert(spark.parallelize(records, 1), instant));
    }
  }

  private static Schema readSchema(HoodieSparkEngineContext engine, String table) {
    HoodieTableMetaClient metaClient =
        HoodieTableMetaClient.builder().setConf(engine.getStorageConf()).setBasePath(table).build();
    return new TableSchemaResolver(metaClient).getTableSchemaIfPresent(false).get().toAvroSchema();
  }

  private static HoodieRecord<OverwriteWithLatestAvroPayload> toRecord(Row row, Schema schema) {
    GenericRecord values = new GenericData.Record(schema);
    for (String column : row.schema().fieldNames()) {
      values.put(column, row.getAs(column));
    }
    return new HoodieAvroRecord<>(
        new HoodieKey(row.getAs("id"), row.getAs("city")),
        new OverwriteWithLatestAvroPayload(
            values, schema.getField("ts") == null ? 0L : row.<Long>getAs("ts")));
  }
}
