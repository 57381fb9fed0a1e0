package dev.giveway.internal.parquet.sort;

import static java.util.Objects.requireNonNull;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.footer.Footer;
import dev.giveway.internal.parquet.read.InputChunk;
import dev.giveway.internal.parquet.read.Segment;
import dev.giveway.internal.parquet.rewrite.RewriteContext;
import dev.giveway.internal.parquet.rewrite.RowBatch;
import dev.giveway.internal.parquet.schema.LeafSource;
import dev.giveway.internal.parquet.util.SpillStorage;
import dev.giveway.internal.parquet.write.ChunkWriter;
import dev.giveway.internal.parquet.write.PageBuilder;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Sorted runs on local disk, with a Parquet file for each column of each run. */
final class SortedRuns implements AutoCloseable {
  /** Every batch of the merge reads every run's dictionary again. */
  private static final int DICTIONARY_BYTES = 32 * 1024;

  /**
   * A sorted batch, written so that each block of rows starts a page.
   *
   * @param blockCosts the memory that each block takes in a batch
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Run(Segment segment, int blockRows, long[] blockCosts) {}

  private final RewriteContext context;
  private final Storage storage;
  private final List<LeafSource> sources;
  private int runCount;

  SortedRuns(RewriteContext context) {
    this.context = context;
    // The file name column is not spilled, so later chunk indexes decrease by one.
    int skipped = context.columns().fileNameLeaf;
    sources = new ArrayList<>();
    for (LeafSource own : LeafSource.of(context.columns().schema, context.columns().schema)) {
      int chunk =
          own.chunkIndex() == skipped
              ? -1
              : own.chunkIndex() - (skipped >= 0 && own.chunkIndex() > skipped ? 1 : 0);
      sources.add(new LeafSource(chunk, true, own.definitionLevels(), own.maxRepetitionLevel()));
    }
    storage = new SpillStorage(context.options().spillDirectory());
  }

  Run writeRun(RowBatch batch, int[] order, int blockRows) {
    String prefix = runCount++ + "-";
    int blocks = (order.length - 1) / blockRows + 1;
    AtomicLongArray weights = new AtomicLongArray(blocks);
    Map<Integer, InputChunk> chunks = new ConcurrentSkipListMap<>();
    int duplicateLeaf = batch.findKeyDuplicate();
    batch.forEachLeaf(
        duplicateLeaf,
        (column, leaf) -> {
          PageBuilder pageBuilder = new PageBuilder(column);
          var compressor =
              ParquetFiles.createCodecFactory().getCompressor(CompressionCodecName.SNAPPY);
          ChunkWriter writer =
              new ChunkWriter(
                  pageBuilder.column.leaf, compressor, DICTIONARY_BYTES, context::checkCancelled);
          writer.prepareRows(pageBuilder, order, 0, order.length, order.length);
          int copies = duplicateLeaf >= 0 && leaf == context.columns().recordKeyLeaf ? 2 : 1;
          for (int block = 0; block < blocks; block++) {
            int from = block * blockRows;
            int to = Math.min(order.length, from + blockRows);
            weights.addAndGet(
                block,
                copies
                    * writer.appendRows(pageBuilder, order, from, to, ChunkWriter.Observer.NONE));
          }
          chunks.put(
              leaf,
              writeChunk(
                  writer, pageBuilder.column.leaf, order.length, StoragePath.of(prefix + leaf)));
        });
    if (duplicateLeaf >= 0) {
      chunks.put(duplicateLeaf, requireNonNull(chunks.get(context.columns().recordKeyLeaf)));
    }
    Segment segment = new Segment(order.length, List.copyOf(chunks.values()), sources);
    double costPerWeight =
        (double) context.getMemoryBudget().estimateMemoryBytes(segment)
            / IntStream.range(0, blocks).mapToLong(weights::get).sum();
    long[] costs = new long[blocks];
    Arrays.setAll(costs, block -> (long) (weights.get(block) * costPerWeight));
    return new Run(segment, blockRows, costs);
  }

  private InputChunk writeChunk(
      ChunkWriter chunk, ColumnDescriptor leaf, int rows, StoragePath path) {
    try (ParquetFileWriter file = ParquetFiles.create(storage, path, projectSchema(leaf))) {
      file.start();
      file.startBlock(rows);
      chunk.writeTo(file);
      file.endBlock();
      file.end(Map.of());
      Footer written = Footer.read(storage, path, file.getPos());
      return InputChunk.of(
          new InputChunk.File(storage, path, file.getPos()),
          leaf,
          written.groups().get(0).getColumns().get(0),
          rows);
    } catch (IOException e) {
      throw new StorageException("Cannot write the sorted run " + path + ": " + e, e);
    }
  }

  /** The output schema projected to {@code leaf}. */
  private MessageType projectSchema(ColumnDescriptor leaf) {
    String[] path = leaf.getPath();
    Type type = leaf.getPrimitiveType();
    for (int length = path.length - 1; length > 0; length--) {
      Type parent = context.columns().schema.getType(Arrays.copyOf(path, length));
      type = new GroupType(parent.getRepetition(), parent.getName(), type);
    }
    return new MessageType("run", type);
  }

  @Override
  public void close() {
    storage.close();
  }
}
