package dev.giveway.records.columns;

import dev.giveway.Progress;
import dev.giveway.internal.Internal;
import dev.giveway.internal.parquet.column.RadixSort;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.parquet.footer.ParquetFileLayout;
import dev.giveway.internal.parquet.read.InputChunk;
import dev.giveway.internal.parquet.read.InputFooters;
import dev.giveway.internal.parquet.read.RowRange;
import dev.giveway.internal.parquet.read.Segment;
import dev.giveway.internal.parquet.rewrite.RewriteContext;
import dev.giveway.internal.parquet.rewrite.RollingFileWriter;
import dev.giveway.internal.parquet.rewrite.RowBatch;
import dev.giveway.internal.parquet.schema.OutputColumns;
import dev.giveway.internal.parquet.sort.CurveSorter;
import dev.giveway.internal.parquet.sort.ExternalSort;
import dev.giveway.internal.parquet.sort.RowSorter;
import dev.giveway.internal.parquet.util.Workers;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges and sorts Parquet files a column at a time, without assembling records. Every value and
 * physical type is kept, except that {@code _hoodie_file_name} names the new file. Thread-safe.
 */
public final class ColumnRewriter {
  /** A file to read, and its length. */
  public record Input(StoragePath path, long bytes) {}

  /** A file that was written and closed, but not yet synced. */
  public record Output(StoragePath path, long bytes, long rows) {}

  private final RewriteSettings settings;
  private final @Nullable OutputFormat tableFormat;

  /** The output has the codec and bloom filter settings of the last input. */
  public ColumnRewriter(RewriteSettings settings) {
    this(settings, null);
  }

  /** A {@code tableFormat} that is not null takes precedence over the inputs' format. */
  @Internal
  public ColumnRewriter(RewriteSettings settings, @Nullable OutputFormat tableFormat) {
    this.settings = settings;
    this.tableFormat = tableFormat;
  }

  /**
   * Writes all the rows of the inputs to new files. When this returns or throws, nothing is still
   * being written and the spill is gone. After a failure the caller deletes the files that {@code
   * nextFile} named. Inputs with no rows give no file.
   *
   * @param order a column that no input has counts as null, as one added to the table later would;
   *     check a user's names with {@link RowOrder#validate}
   * @param nextFile called on the caller's thread just before each file is created
   * @param checkCancelled stops the rewrite by throwing, and what it throws is passed on. Several
   *     threads call it, about once a page, so it should only read a flag
   * @throws DamagedFileException if an input is corrupt, or does not hold the rows its footer
   *     counts
   */
  public List<Output> rewrite(
      Storage storage,
      List<Input> inputs,
      RowOrder order,
      Supplier<StoragePath> nextFile,
      Runnable checkCancelled,
      Progress progress) {
    if (inputs.isEmpty()) {
      return List.of();
    }
    Workers workers = new Workers(settings.threads(), settings.executor(), checkCancelled);
    InputFooters files =
        InputFooters.open(
            inputs.stream()
                .map(input -> new InputChunk.File(storage, input.path(), input.bytes()))
                .toList(),
            workers);
    OutputColumns columns = new OutputColumns(files.layout().getSchema(), order.columns());
    OutputFormat inherited =
        tableFormat == null ? files.format() : tableFormat.mergeInput(files.format());
    OutputFormat format =
        inherited.withCodec(Objects.requireNonNullElse(settings.codec(), inherited.codec()));
    RewriteContext context =
        new RewriteContext(
            columns,
            settings.toOptions(),
            format,
            workers,
            progress,
            files.layout().getRowCount(),
            /* isPatch= */ false);
    List<Segment> segments = files.segments();
    Map<String, String> footer = files.layout().getFooterEntries();
    footer.put(ParquetFileLayout.ORDER_KEY, order.toString());

    try (RollingFileWriter out = new RollingFileWriter(context, storage, nextFile, footer)) {
      List<List<RowRange>> batches = context.getMemoryBudget().splitIntoBatches(segments);
      if (columns.sortLeaves.length == 0) {
        for (List<RowRange> ranges : batches) {
          RowBatch batch = RowBatch.fetch(context, ranges);
          out.writeBatch(batch, RadixSort.createIdentityOrder(batch.getRowCount()));
        }
      } else if (batches.size() == 1) {
        RowSorter sorter = createSorter(context, order.kind(), batches);
        RowBatch batch = RowBatch.fetch(context, batches.get(0));
        out.writeBatch(batch, sorter.sort(batch.readSortColumns()));
      } else if (!batches.isEmpty()) {
        ExternalSort.run(context, () -> createSorter(context, order.kind(), batches), batches, out);
      }
      return out.finish().stream()
          .map(file -> new Output(file.path(), file.sizeInBytes(), file.rowCount()))
          .toList();
    } catch (IOException e) {
      throw new StorageException(
          "Writing the rewritten files failed in " + storage.location() + ": " + e, e);
    }
  }

  private static RowSorter createSorter(
      RewriteContext context, RowOrder.Kind kind, List<List<RowRange>> batches) {
    // A curve over one column is that column's order, and the linear sort is exact.
    return kind == RowOrder.Kind.LINEAR || context.columns().sortLeaves.length == 1
        ? RowSorter.createLinear(context)
        : CurveSorter.fromSample(context, kind == RowOrder.Kind.HILBERT, batches);
  }
}
