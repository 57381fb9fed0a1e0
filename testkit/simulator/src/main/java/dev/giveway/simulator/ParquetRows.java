package dev.giveway.simulator;

import dev.giveway.clustering.Rewriter;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.timeline.InstantTime;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.hadoop.ParquetReader;

/** Real Parquet files, from the built-in writer and the real rewriter, kept to one thread. */
final class ParquetRows implements RowFormat {
  @Override
  public List<Map.Entry<String, String>> read(Storage storage, StoragePath file) {
    List<Map.Entry<String, String>> rows = new ArrayList<>();
    try (ParquetReader<GenericRecord> reader =
        AvroParquetReader.<GenericRecord>builder(
                ParquetFiles.toInputFile(storage, file), ParquetFiles.createConfiguration())
            .withDataModel(GenericData.get())
            .withCodecFactory(ParquetFiles.createCodecFactory())
            .build()) {
      for (GenericRecord row = reader.read(); row != null; row = reader.read()) {
        rows.add(Map.entry(row.get("id").toString(), row.get("value").toString()));
      }
    } catch (IOException | RuntimeException e) {
      throw ParquetFiles.toReadFailure(file, e);
    }
    return rows;
  }

  @Override
  public Optional<InstantTime> commit(Table table, Change change, InvariantChecker checker) {
    List<GenericRecord> records =
        change.rows().entrySet().stream()
            .<GenericRecord>map(row ->
                new GenericRecordBuilder(SCHEMA)
                    .set("id", row.getKey())
                    .set("value", row.getValue())
                    .set("part", change.partition())
                    .build())
            .toList();
    Input rows = Input.of(records);
    TableWriter writer = TableWriter.on(table).executor(Runnable::run).maxAttempts(3);
    WriteResult result =
        switch (change.operation()) {
          case INSERT -> writer.insert(rows);
          case UPSERT -> writer.upsert(rows);
          case DELETE -> writer.delete(rows);
          case INSERT_OVERWRITE -> writer.overwrite(rows);
          case INSERT_OVERWRITE_TABLE -> writer.overwriteTable(rows);
          case DELETE_PARTITION -> writer.dropPartitions(List.of(change.partition()));
        };
    return result.time();
  }

  @Override
  public Rewriter rewriter() {
    return Rewriter.parquet(RewriteSettings.defaults().withThreads(1));
  }
}
