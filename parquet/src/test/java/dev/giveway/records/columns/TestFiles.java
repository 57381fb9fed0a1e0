package dev.giveway.records.columns;

import dev.giveway.Environment;
import dev.giveway.Progress;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.MemoryStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Parquet files in memory, written and read by parquet-java's record API as the reference. */
public final class TestFiles {
  public final Storage storage;
  final List<ColumnRewriter.Input> inputs = new ArrayList<>();
  private int outputs;

  public TestFiles() {
    this(new MemoryStorage(Environment.system()));
  }

  public TestFiles(Storage storage) {
    this.storage = storage;
  }

  public ColumnRewriter.Input addFile(MessageType schema, List<Group> rows) {
    return addFile(schema, rows, writer -> {});
  }

  public ColumnRewriter.Input addFile(
      MessageType schema, List<Group> rows, Consumer<ExampleParquetWriter.Builder> options) {
    StoragePath path = StoragePath.of("in/" + inputs.size() + ".parquet");
    ExampleParquetWriter.Builder builder =
        ExampleParquetWriter.builder(ParquetFiles.toOutputFile(storage, path))
            .withConf(ParquetFiles.createConfiguration())
            .withCodecFactory(ParquetFiles.createCodecFactory())
            .withCompressionCodec(CompressionCodecName.ZSTD)
            .withType(schema);
    options.accept(builder);
    try (ParquetWriter<Group> writer = builder.build()) {
      for (Group row : rows) {
        writer.write(row);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    inputs.add(new ColumnRewriter.Input(path, getFileSize(path)));
    return inputs.get(inputs.size() - 1);
  }

  /** Adds a file of numbered rows, which {@code fill} gives their values. */
  public ColumnRewriter.Input addFile(String fields, int rows, BiConsumer<Group, Integer> fill) {
    MessageType schema = schema(fields);
    List<Group> groups = new ArrayList<>();
    for (int i = 0; i < rows; i++) {
      groups.add(new SimpleGroup(schema));
      fill.accept(groups.get(i), i);
    }
    return addFile(schema, groups);
  }

  public static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType("message test { " + fields + " }");
  }

  StoragePath nextOutput() {
    return StoragePath.of("out/" + outputs++ + ".parquet");
  }

  List<ColumnRewriter.Output> rewrite(RewriteSettings settings, RowOrder order) {
    return new ColumnRewriter(settings)
        .rewrite(storage, inputs, order, this::nextOutput, () -> {}, Progress.NONE);
  }

  List<Group> rewriteAndRead(RowOrder order) {
    return read(rewrite(RewriteSettings.defaults(), order));
  }

  public long getFileSize(StoragePath path) {
    return storage.stat(path).orElseThrow().bytes();
  }

  public ParquetMetadata readFooter(StoragePath path) {
    return ParquetFiles.readFooter(storage, path, getFileSize(path));
  }

  public Map<String, String> readFooterEntries(StoragePath path) {
    return readFooter(path).getFileMetaData().getKeyValueMetaData();
  }

  public FileLayout readLayout(StoragePath path) {
    return FileLayout.of(storage, path, getFileSize(path));
  }

  List<Group> read(List<ColumnRewriter.Output> files) {
    return files.stream().flatMap(file -> read(file.path()).stream()).toList();
  }

  public List<Group> read(StoragePath path) {
    List<Group> rows = new ArrayList<>();
    try (ParquetFileReader reader = ParquetFiles.openReader(storage, path, getFileSize(path))) {
      MessageType schema = reader.getFileMetaData().getSchema();
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          rows.add(records.read());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }
}
