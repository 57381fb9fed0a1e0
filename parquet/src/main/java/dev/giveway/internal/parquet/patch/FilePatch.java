package dev.giveway.internal.parquet.patch;

import dev.giveway.Progress;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.internal.parquet.read.InputChunk;
import dev.giveway.internal.parquet.read.InputFooters;
import dev.giveway.internal.parquet.read.RowRange;
import dev.giveway.internal.parquet.rewrite.RewriteContext;
import dev.giveway.internal.parquet.rewrite.RollingFileWriter;
import dev.giveway.internal.parquet.rewrite.RowBatch;
import dev.giveway.internal.parquet.schema.OutputColumns;
import dev.giveway.internal.parquet.util.SpillStorage;
import dev.giveway.internal.parquet.util.Workers;
import dev.giveway.records.columns.RewriteSettings;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Writes a file's next version a column at a time, with some rows replaced or dropped. The caller
 * first writes the new rows, in order, to {@link #REPLACEMENTS} in {@link #scratchStorage}.
 */
public final class FilePatch implements AutoCloseable {
  /** The Parquet file of new rows, in {@link #scratchStorage}. */
  public static final StoragePath REPLACEMENTS = StoragePath.of("replacements.parquet");

  /** A commit runs several patches concurrently, so each uses one thread and little memory. */
  private static final RewriteSettings SETTINGS =
      RewriteSettings.defaults()
          .withThreads(1)
          .withMemoryBytes(96L << 20)
          .withTargetFileBytes(1L << 40);

  private final Storage scratchStorage;
  private final RewriteSettings settings;

  public FilePatch(RewriteSettings settings) {
    this.scratchStorage = new SpillStorage(settings.spillFolder());
    this.settings = settings;
  }

  public static FilePatch create() {
    return new FilePatch(SETTINGS);
  }

  public Storage getScratchStorage() {
    return scratchStorage;
  }

  /**
   * Writes the target, or nothing if the two files' physical schemas or calendars differ, the new
   * rows do not fit in memory, or no row would be left.
   *
   * @param positions the rows that change, ascending
   * @param dropped the indexes in {@code positions} that have no replacement
   */
  public Optional<RollingFileWriter.ClosedFile> apply(
      InputChunk.File file,
      int[] positions,
      BitSet dropped,
      StoragePath target,
      OutputFormat tableFormat) {
    Workers workers = new Workers(settings.threads(), settings.executor(), () -> {});
    InputFooters old = InputFooters.open(List.of(file), workers);
    InputFooters replacements =
        InputFooters.open(
            List.of(
                new InputChunk.File(
                    scratchStorage,
                    REPLACEMENTS,
                    scratchStorage.stat(REPLACEMENTS).orElseThrow().bytes())),
            workers);
    OutputColumns columns = new OutputColumns(replacements.layout().getSchema(), List.of());
    RewriteContext context =
        new RewriteContext(
            columns,
            settings.toOptions(),
            tableFormat.mergeInput(old.format()),
            workers,
            Progress.NONE,
            old.layout().getRowCount() - dropped.cardinality(),
            /* isPatch= */ true);
    if (context.rowCount() == 0
        || !old.layout().getSchema().getFields().equals(columns.schema.getFields())
        || old.layout().findIncompatibility(replacements.layout()).isPresent()
        || replacements.segments().size() > 1
        || replacements.segments().stream()
            .anyMatch(rows ->
                context.getMemoryBudget().estimateMemoryBytes(rows)
                    > context.getMemoryBudget().getBatchBytes())) {
      return Optional.empty();
    }
    try (RollingFileWriter out =
        new RollingFileWriter(
            context, file.storage(), () -> target, replacements.layout().getFooterEntries())) {
      RowSelector selector = new RowSelector(positions, dropped);
      for (List<RowRange> kept : context.getMemoryBudget().splitIntoBatches(old.segments())) {
        int firstReplacement = selector.replacedCount;
        int[] order = selector.selectRows(kept.stream().mapToInt(RowRange::rowCount).sum());
        List<RowRange> ranges = new ArrayList<>(kept);
        if (selector.replacedCount > firstReplacement) {
          ranges.add(
              new RowRange(
                  replacements.segments().get(0),
                  firstReplacement,
                  selector.replacedCount - firstReplacement));
        }
        if (order.length > 0) {
          out.writeBatch(RowBatch.fetch(context, ranges), order);
        }
      }
      return Optional.of(out.finish().get(0));
    } catch (IOException e) {
      throw new StorageException("The file " + target + " cannot be written: " + e, e);
    }
  }

  @Override
  public void close() {
    scratchStorage.close();
  }

  /** Selects the output rows for each batch of the old file. */
  private static final class RowSelector {
    private final int[] positions;
    private final BitSet dropped;
    private int position;
    private int editIndex;
    int replacedCount;

    RowSelector(int[] positions, BitSet dropped) {
      this.positions = positions;
      this.dropped = dropped;
    }

    /** The rows to write, from a batch of this many old rows followed by their replacements. */
    int[] selectRows(int rows) {
      int[] order = new int[rows];
      int count = 0;
      int replacement = rows;
      for (int row = 0; row < rows; row++, position++) {
        if (editIndex == positions.length || positions[editIndex] != position) {
          order[count++] = row;
        } else if (!dropped.get(editIndex++)) {
          order[count++] = replacement++;
          replacedCount++;
        }
      }
      return Arrays.copyOf(order, count);
    }
  }
}
