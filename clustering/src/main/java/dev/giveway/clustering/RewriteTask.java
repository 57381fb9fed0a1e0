package dev.giveway.clustering;

import dev.giveway.Progress;
import dev.giveway.files.BaseFile;
import dev.giveway.internal.Internal;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Files of one partition to be rewritten together.
 *
 * @param nextFile returns an output path and creates its marker; call it before creating each
 * @param checkCancelled throws once the plan is cancelled. It is cheap: call it several times a
 *     second, and let its exception propagate
 */
public record RewriteTask(
    Storage storage,
    List<BaseFile> inputs,
    RowOrder order,
    long targetFileBytes,
    Supplier<StoragePath> nextFile,
    Runnable checkCancelled,
    Progress progress,
    @Internal @Nullable OutputFormat tableFormat) {
  /** Tasks of a plan come from {@link Clustering}, with the format of the table's files. */
  @Internal
  public RewriteTask {}

  /** A task whose output has the codec and bloom filter settings of its last input. */
  public RewriteTask(
      Storage storage,
      List<BaseFile> inputs,
      RowOrder order,
      long targetFileBytes,
      Supplier<StoragePath> nextFile,
      Runnable checkCancelled,
      Progress progress) {
    this(storage, inputs, order, targetFileBytes, nextFile, checkCancelled, progress, null);
  }
}
