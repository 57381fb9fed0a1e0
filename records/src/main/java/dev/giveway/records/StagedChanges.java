package dev.giveway.records;

import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.BatchBuilder;
import dev.giveway.records.internal.batch.PartitionRows;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.RecordConverter;
import dev.giveway.records.internal.schema.RowDecoders;
import dev.giveway.records.internal.schema.Scalars;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Iterator;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.util.Utf8;

/**
 * The staged file of an upsert: an Avro file of a batch's entries, as {@link PartitionRows} has
 * them.
 */
final class StagedChanges {
  private static final String ROW_SCHEMA = "giveway.rows.v1";
  private static final Schema CHANGE =
      SchemaBuilder.record("change")
          .fields()
          .requiredString("partition")
          .requiredBytes("entry")
          .endRecord();

  private StagedChanges() {}

  static void write(Storage storage, StoragePath path, Batch batch) {
    GenericRecord change = new GenericData.Record(CHANGE);
    try (OutputStream file = storage.create(path);
        DataFileWriter<GenericRecord> out =
            new DataFileWriter<>(new GenericDatumWriter<>(CHANGE))) {
      out.setCodec(CodecFactory.zstandardCodec(1, true))
          .setSyncInterval(1 << 20)
          .setMeta(ROW_SCHEMA, batch.type().schema().toString())
          .create(CHANGE, file);
      for (PartitionRows partition : batch.partitions()) {
        change.put(0, new Utf8(partition.getPartition()));
        for (Iterator<ByteBuffer> entries = partition.iterateEntries(); entries.hasNext(); ) {
          change.put(1, entries.next());
          out.append(change);
        }
      }
    } catch (IOException e) {
      throw new StorageException("The file " + path + " cannot be written: " + e.getMessage(), e);
    }
  }

  static Schema readSchema(Storage storage, StagedFile file) {
    return readChanges(storage, file, StagedChanges::readSchema);
  }

  private static Schema readSchema(DataFileStream<GenericRecord> changes) {
    return new Schema.Parser().parse(changes.getMetaString(ROW_SCHEMA));
  }

  /** Adds a file's entries to a batch, encoding them again only if its type is another. */
  static void addTo(BatchBuilder batch, ColumnType type, Storage storage, StagedFile file) {
    long before = batch.getRowCount();
    readChanges(
        storage,
        file,
        changes -> {
          ColumnType staged = ColumnType.of(readSchema(changes));
          BiConsumer<String, ByteBuffer> add =
              staged.isStoredLike(type)
                  ? batch::addEncoded
                  : createEntryConverter(batch, staged, type);
          for (GenericRecord change : changes) {
            add.accept(change.get(0).toString(), (ByteBuffer) change.get(1));
          }
          return true;
        });
    // Avro reports no error for a file that is truncated inside a block.
    if (batch.getRowCount() - before != file.rows()) {
      throw file.createCorruptionException(
          "is truncated after " + (batch.getRowCount() - before) + " rows");
    }
  }

  private static BiConsumer<String, ByteBuffer> createEntryConverter(
      BatchBuilder batch, ColumnType from, ColumnType to) {
    DatumReader<GenericRecord> reader = RowDecoders.createReader(from);
    RecordConverter converter = RecordConverter.forInput(from, to);
    return (partition, entry) -> {
      BinaryDecoder in = DecoderFactory.get().binaryDecoder(Scalars.toBytes(entry), null);
      try {
        Utf8 key = in.readString(null);
        boolean isDelete = in.readBoolean();
        boolean isUnconditionalDelete = in.readBoolean();
        batch.addEntry(
            partition,
            key,
            isDelete,
            isUnconditionalDelete ? null : converter.convertRow(reader.read(null, in)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    };
  }

  private static <T> T readChanges(
      Storage storage, StagedFile file, Function<DataFileStream<GenericRecord>, T> reader) {
    try (InputStream in = Channels.newInputStream(storage.open(file.path()));
        DataFileStream<GenericRecord> changes =
            new DataFileStream<>(in, new GenericDatumReader<>(CHANGE))) {
      return reader.apply(changes);
    } catch (IOException | UncheckedIOException | AvroRuntimeException e) {
      throw file.createCorruptionException("cannot be read (" + e.getMessage() + ")");
    }
  }
}
