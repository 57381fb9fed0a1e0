package dev.giveway.flink;

import dev.giveway.GivewayException;
import dev.giveway.records.StagedFile;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Operation;
import dev.giveway.table.Receipt;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Serializes committables and state. Savepoints hold these bytes, so a format change needs a new
 * version.
 */
record VersionedSerializer<T>(Writer<T> writer, Reader<T> reader)
    implements SimpleVersionedSerializer<T> {
  private static final int VERSION = 1;

  interface Writer<T> {
    void write(DataOutput out, T value) throws IOException;
  }

  interface Reader<T> {
    T read(DataInput in) throws IOException;
  }

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(T value) throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    writer.write(out, value);
    return out.getCopyOfBuffer();
  }

  @Override
  public T deserialize(int version, byte[] bytes) throws IOException {
    if (version != VERSION) {
      throw GivewayException.refused(
          "The sink's state has format version %s, but this bundle supports %s. Use a newer Giveway bundle."
              .formatted(version, VERSION));
    }
    return reader.read(new DataInputDeserializer(bytes));
  }

  static <T> void writeList(DataOutput out, List<T> items, Writer<T> writer) throws IOException {
    out.writeInt(items.size());
    for (T item : items) {
      writer.write(out, item);
    }
  }

  static <T> List<T> readList(DataInput in, Reader<T> reader) throws IOException {
    List<T> items = new ArrayList<>();
    for (int remainingCount = in.readInt(); remainingCount > 0; remainingCount--) {
      items.add(reader.read(in));
    }
    return items;
  }

  static void writeFile(DataOutput out, StagedFile file) throws IOException {
    out.writeUTF(file.operation().name());
    out.writeUTF(file.path().value());
    out.writeLong(file.bytes());
    out.writeLong(file.rows());
    writeList(out, file.partitions(), DataOutput::writeUTF);
  }

  static StagedFile readFile(DataInput in) throws IOException {
    return new StagedFile(
        Operation.valueOf(in.readUTF()),
        StoragePath.of(in.readUTF()),
        in.readLong(),
        in.readLong(),
        readList(in, DataInput::readUTF));
  }

  static void writeReceipt(DataOutput out, Receipt receipt) throws IOException {
    out.writeUTF(receipt.producer());
    out.writeLong(receipt.sequence());
  }

  static Receipt readReceipt(DataInput in) throws IOException {
    return new Receipt(in.readUTF(), in.readLong());
  }
}
