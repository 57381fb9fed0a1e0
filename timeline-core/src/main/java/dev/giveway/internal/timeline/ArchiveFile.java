package dev.giveway.internal.timeline;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** The Parquet encoding of archived instants. */
final class ArchiveFile {
  private static final MessageType FULL =
      MessageTypeParser.parseMessageType(
          """
          message org.apache.hudi.avro.model.HoodieLSMTimelineInstant {
            optional binary instantTime (STRING);
            optional binary completionTime (STRING);
            optional binary action (STRING);
            optional binary metadata;
            optional binary plan;
            required int32 version;
          }\
          """);
  private static final MessageType NAMES =
      new MessageType(FULL.getName(), FULL.getFields().subList(0, 3));
  private static final long ROW_GROUP_BYTES = 4 << 20;

  private ArchiveFile() {}

  static void readInstants(
      Storage storage,
      StoragePath path,
      long bytes,
      boolean withContents,
      Consumer<ArchivedInstant> sink) {
    MessageType schema = withContents ? FULL : NAMES;
    try (ParquetFileReader file = ParquetFiles.openReader(storage, path, bytes)) {
      file.setRequestedSchema(schema);
      for (PageReadStore pages = file.readNextRowGroup();
          pages != null;
          pages = file.readNextRowGroup()) {
        RecordReader<Group> rows =
            new ColumnIOFactory()
                .getColumnIO(schema, file.getFileMetaData().getSchema())
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          sink.accept(toInstant(rows.read()));
        }
      }
    } catch (IOException | RuntimeException e) {
      throw ParquetFiles.toReadFailure(path, e);
    }
  }

  /** Encodes the instants that a source hands to its consumer. */
  static byte[] writeInstants(Consumer<Consumer<ArchivedInstant>> source) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(ParquetFiles.toOutputFile(bytes))
            .withType(FULL)
            .withConf(ParquetFiles.createConfiguration())
            .withCodecFactory(ParquetFiles.createCodecFactory())
            .withCompressionCodec(CompressionCodecName.GZIP)
            .withRowGroupSize(ROW_GROUP_BYTES)
            .withDictionaryEncoding(false)
            .build()) {
      source.accept(instant -> {
        try {
          writer.write(toRow(instant));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  private static ArchivedInstant toInstant(Group row) {
    return new ArchivedInstant(
        InstantTime.of(row.getString("instantTime", 0)),
        new Action(row.getString("action", 0)),
        findValue(row, "completionTime").map(time -> InstantTime.of(time.toStringUsingUTF8())),
        getContent(row, "metadata"),
        getContent(row, "plan"));
  }

  private static Group toRow(ArchivedInstant instant) {
    Group row =
        new SimpleGroup(FULL)
            .append("instantTime", instant.time().value())
            .append("action", instant.action().name())
            .append("version", 1);
    instant.completionTime().ifPresent(time -> row.append("completionTime", time.value()));
    Map.of("metadata", instant.metadata(), "plan", instant.plan())
        .forEach((column, content) -> {
          if (content.hasRemaining()) {
            row.append(column, Binary.fromConstantByteBuffer(content));
          }
        });
    return row;
  }

  private static ByteBuffer getContent(Group row, String column) {
    return findValue(row, column).map(Binary::toByteBuffer).orElse(ByteBuffer.allocate(0));
  }

  private static Optional<Binary> findValue(Group row, String column) {
    return row.getType().containsField(column) && row.getFieldRepetitionCount(column) > 0
        ? Optional.of(row.getBinary(column, 0))
        : Optional.empty();
  }
}
