package dev.giveway.records.internal.input;

import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.RecordConverter;
import java.io.Closeable;
import java.io.IOException;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Rows that come with a schema of their own, checked against the table's. */
public final class TypedSource implements RowSource {
  /** Returns the next row, or null at the end. */
  public interface RowSupplier {
    @Nullable GenericRecord readRow() throws IOException;
  }

  /** Maps a row count to the fraction of the source that has been read. */
  public interface ProgressEstimator {
    double getFractionRead(long rows) throws IOException;
  }

  private final ColumnType from;
  private final ColumnType to;
  private final RowSupplier rows;
  private final ProgressEstimator fraction;
  private final Closeable resource;
  private @Nullable RecordConverter converter;
  private long rowNumber;

  public TypedSource(
      ColumnType from,
      ColumnType to,
      RowSupplier rows,
      ProgressEstimator fraction,
      Closeable resource) {
    this.from = from;
    this.to = to;
    this.rows = rows;
    this.fraction = fraction;
    this.resource = resource;
  }

  @Override
  public @Nullable GenericRecord readRow() throws IOException {
    rowNumber++;
    if (converter == null) {
      converter = RecordConverter.forInput(from, to);
    }
    GenericRecord given = rows.readRow();
    return given == null ? null : converter.convertRow(given);
  }

  @Override
  public String describePosition() {
    return "row " + rowNumber;
  }

  @Override
  public double getFractionRead() throws IOException {
    return fraction.getFractionRead(rowNumber);
  }

  @Override
  public void close() throws IOException {
    resource.close();
  }
}
