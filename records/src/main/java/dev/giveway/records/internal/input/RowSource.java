package dev.giveway.records.internal.input;

import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.io.IOException;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/** The rows of one file or collection. */
public interface RowSource extends AutoCloseable {
  /**
   * The next row under the type that the source was opened for, or null at the end.
   *
   * @throws SchemaMismatchException if the row does not fit
   */
  @Nullable GenericRecord readRow() throws IOException;

  /** Where the latest row is, such as "line 7". */
  String describePosition();

  /** How much has been read, from 0 to 1, as far as the source can tell. */
  double getFractionRead() throws IOException;

  @Override
  void close() throws IOException;
}
