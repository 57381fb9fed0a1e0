package dev.giveway.records.internal.schema;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.FastReaderBuilder;

/** Decodes the Avro-encoded rows of a batch or a staged file. */
public final class RowDecoders {
  private RowDecoders() {}

  /**
   * A reader that threads can share, that keeps the order of map entries, and that loads no class
   * that a schema names.
   */
  public static DatumReader<GenericRecord> createReader(ColumnType type) {
    if (hasMap(type)) {
      return new OrderedMapReader(type.schema());
    }
    try {
      return new FastReaderBuilder(GenericData.get())
          .withClassPropEnabled(false)
          .withKeyClassEnabled(false)
          .createDatumReader(type.schema());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static boolean hasMap(ColumnType type) {
    return type.kind() == ColumnType.Kind.MAP
        || type.children().stream().anyMatch(RowDecoders::hasMap);
  }

  /** Avro's fast reader always decodes into a {@code HashMap}. */
  private static final class OrderedMapReader extends GenericDatumReader<GenericRecord> {
    OrderedMapReader(Schema schema) {
      super(schema, schema, new GenericData().setFastReaderEnabled(false));
    }

    @Override
    protected Object newMap(Object old, int size) {
      return new LinkedHashMap<>();
    }

    @Override
    protected Object newArray(Object old, int size, Schema schema) {
      return new ArrayList<>(size);
    }
  }
}
