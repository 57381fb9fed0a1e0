package dev.giveway.internal.parquet.write;

import dev.giveway.internal.parquet.bloom.KeyFooter;
import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.footer.OutputFormat;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the record keys of one output file from its pages. */
public final class RecordKeyCollector implements ChunkWriter.Observer {
  private final OutputFormat format;
  private KeyFooter.@Nullable Builder builder;
  private Map<String, String> entries = Map.of();
  private boolean incomplete;

  public RecordKeyCollector(OutputFormat format) {
    this.format = format;
  }

  @Override
  public void visitPage(byte[] plain, int from, int count, int nulls) {
    if (builder == null) {
      builder = KeyFooter.builder(format.keyFilter());
    }
    incomplete |= nulls > 0;
    for (int i = 0; i < count; i++) {
      int length = ByteArrayBuilder.readInt(plain, from);
      incomplete |= length == 0;
      builder.add(plain, from + Integer.BYTES, length);
      from += Integer.BYTES + length;
    }
  }

  /**
   * Ends the file, and frees the builder. There are no entries if a row lacks its key: the table
   * then finds keys in other columns, and a filter without them would hide the row.
   */
  public Map<String, String> finish() {
    if (builder != null && !incomplete) {
      entries = builder.buildEntries();
    }
    builder = null;
    return entries;
  }
}
