package dev.giveway.records;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Makes Parquet files in layouts that Giveway does not write. */
final class ForeignParquet {
  private ForeignParquet() {}

  @SafeVarargs
  static byte[] of(String columns, Consumer<Group>... rows) {
    MessageType type = MessageTypeParser.parseMessageType("message spark_schema {" + columns + "}");
    Storage storage = new MemoryStorage(new ManualEnvironment());
    StoragePath path = StoragePath.of("file");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(ParquetFiles.toOutputFile(storage, path))
            .withConf(ParquetFiles.createConfiguration())
            .withCodecFactory(ParquetFiles.createCodecFactory())
            .withType(type)
            .build()) {
      for (Consumer<Group> fill : rows) {
        Group row = new SimpleGroup(type);
        fill.accept(row);
        writer.write(row);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return storage.read(path).orElseThrow();
  }
}
