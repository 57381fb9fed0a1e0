package dev.giveway.records.internal.input;

import dev.giveway.GivewayException;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import java.io.IOException;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One file or collection of an input.
 *
 * @param schema the schema that it brings, which JSON and CSV do not
 * @param declaresColumns whether it is a file that lists its columns, so that one that it lacks was
 *     left out and is not merely null
 */
public record InputPart(
    String name,
    @Nullable Schema schema,
    Opener opener,
    PathValues pathValues,
    boolean declaresColumns) {
  public InputPart(String name, @Nullable Schema schema, Opener opener) {
    this(name, schema, opener, PathValues.NONE, false);
  }

  /** Opens the part's rows, converted to {@code rowType}. */
  public interface Opener {
    RowSource open(ColumnType rowType) throws IOException;
  }

  public static GivewayException createRejection(String location, String problem) {
    return GivewayException.refused(
        SchemaMismatchException.escapeControlCharacters(location + ": " + problem)
                .replaceFirst("\\.$", "")
            + ". Nothing was written.");
  }
}
