package dev.giveway.records.internal.input;

import dev.giveway.internal.avro.BoundedAvroDecoder;
import dev.giveway.records.internal.schema.ColumnType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the rows of a user's Avro file. The schema must have passed {@link ColumnType#of}, which
 * limits its depth.
 */
public final class AvroRowReader extends BoundedAvroDecoder {
  private static final int MAX_VALUES_PER_ROW = 16_000_000;

  private final AvroBlockReader blocks;
  private long remainingRowCount;

  public AvroRowReader(AvroBlockReader blocks) {
    super(Integer.MAX_VALUE);
    this.blocks = blocks;
  }

  public @Nullable GenericRecord readRow() throws IOException {
    while (remainingRowCount == 0) {
      if (getRemainingBytes() > 0) {
        throw new IOException(
            "an Avro block has " + getRemainingBytes() + " bytes after its last row");
      }
      AvroBlockReader.Block block = blocks.readBlock();
      if (block == null) {
        return null;
      }
      remainingRowCount = block.rowCount();
      setInput(block.bytes());
    }
    remainingRowCount--;
    return (GenericRecord) readDatum(blocks.getSchema(), MAX_VALUES_PER_ROW);
  }

  @Override
  protected Object convertString(byte[] utf8) {
    return new Utf8(utf8);
  }

  @Override
  protected Object convertBytes(Schema schema, byte[] bytes) {
    return schema.getType() == Schema.Type.FIXED
        ? new GenericData.Fixed(schema, bytes)
        : ByteBuffer.wrap(bytes);
  }

  @Override
  protected Object convertEnum(Schema schema, String name) {
    return new GenericData.EnumSymbol(schema, name);
  }

  @Override
  protected Object convertRecord(Schema schema, List<@Nullable Object> fields) {
    GenericRecord record = new GenericData.Record(schema);
    for (int i = 0; i < fields.size(); i++) {
      record.put(i, fields.get(i));
    }
    return record;
  }
}
