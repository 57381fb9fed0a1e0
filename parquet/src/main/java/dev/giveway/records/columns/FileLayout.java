package dev.giveway.records.columns;

import dev.giveway.GivewayException;
import dev.giveway.internal.parquet.footer.ParquetFileLayout;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.util.Optional;
import org.apache.parquet.schema.MessageType;

/**
 * What a planner needs to know of a Parquet file, or of several taken together. It is read from the
 * footer alone.
 */
public final class FileLayout {
  private final ParquetFileLayout layout;

  private FileLayout(ParquetFileLayout layout) {
    this.layout = layout;
  }

  /**
   * Reads the footer of a file of a known length.
   *
   * @throws dev.giveway.parquet.DamagedFileException if it has no readable footer
   */
  public static FileLayout of(Storage storage, StoragePath path, long bytes) {
    return new FileLayout(ParquetFileLayout.of(storage, path, bytes));
  }

  public long rows() {
    return layout.getRowCount();
  }

  /** The physical schema. */
  public MessageType schema() {
    return layout.getSchema();
  }

  /** The order that {@link ColumnRewriter} wrote the file in; nothing if another writer did. */
  public Optional<RowOrder> order() {
    try {
      return layout.getOrder().map(RowOrder::parse);
    } catch (GivewayException unknownOrder) {
      return Optional.empty(); // A later release wrote it.
    }
  }

  /**
   * Why these files and the other's cannot go into one file with every value and physical type
   * kept, or nothing if they can. Test a candidate against the {@link #union} of its group, since
   * two files that each merge with a third need not merge with each other.
   */
  public Optional<String> obstacleToUnion(FileLayout other) {
    return layout.findIncompatibility(other.layout);
  }

  /**
   * The layout of both together, which has no order. Throws if {@link #obstacleToUnion} is present.
   */
  public FileLayout union(FileLayout other) {
    return new FileLayout(layout.union(other.layout));
  }
}
