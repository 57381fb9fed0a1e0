package dev.giveway.clustering;

import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.records.columns.FileLayout;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.Storage;
import java.util.List;
import java.util.Optional;
import org.apache.avro.Schema;

/**
 * Rewrites data files. It does not touch the timeline: it gets output paths from the task, and
 * Giveway commits or deletes them. Implementations are thread-safe.
 */
public interface Rewriter {
  /** Rewrites Parquet files in this process, with {@link RewriteSettings#defaults}. */
  static Rewriter parquet() {
    return parquet(RewriteSettings.defaults());
  }

  /** The same with other settings. The target file size is always the plan's. */
  static Rewriter parquet(RewriteSettings settings) {
    return new ParquetRewriter(settings);
  }

  /**
   * Rejects an {@code order} that is unsupported for {@code schema}. The default assumes Parquet
   * files.
   */
  default void validate(RowOrder order, Schema schema) {
    ParquetLayout.validateOrder(order, schema);
  }

  /** Reads the metadata that the planner needs. The default reads the Parquet footer. */
  default Layout inspect(Storage storage, BaseFile file) {
    return new ParquetLayout(FileLayout.of(storage, file.path(), file.bytes()));
  }

  /**
   * Writes every row of the task's inputs exactly once, keeping its commit time. When it returns or
   * throws, nothing is still being written in a partition.
   */
  List<WrittenFile> rewrite(RewriteTask task);

  /**
   * The schema, order and row count of one or more files. It is compared only with layouts from the
   * same rewriter.
   */
  interface Layout {
    long rows();

    /** Whether the rows are known to be in this order. */
    boolean isOrderedBy(RowOrder order);

    /** Why these rows and the other's cannot share a file, or empty if they can. */
    Optional<String> obstacleToUnion(Layout other);

    Layout union(Layout other);
  }
}
