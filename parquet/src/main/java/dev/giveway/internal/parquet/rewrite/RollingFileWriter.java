package dev.giveway.internal.parquet.rewrite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.internal.parquet.bloom.BloomFilter;
import dev.giveway.internal.parquet.column.ByteArrayBuilder;
import dev.giveway.internal.parquet.column.ColumnVector;
import dev.giveway.internal.parquet.write.ChunkWriter;
import dev.giveway.internal.parquet.write.FileRollingPolicy;
import dev.giveway.internal.parquet.write.PageBuilder;
import dev.giveway.internal.parquet.write.RecordKeyCollector;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.jspecify.annotations.Nullable;

/** Writes selected rows of successive batches into row groups and files of the target size. */
public final class RollingFileWriter implements AutoCloseable {
  /** The relative error of the first row size estimate above which its batch is encoded again. */
  private static final double TOLERANCE = 0.15;

  private static final int MAX_ESTIMATES = 3;

  /** A row group that is being encoded. It stays open from one batch to the next until full. */
  private final class RowGroup {
    final List<ChunkWriter> chunks = new ArrayList<>();
    final RecordKeyCollector keys;
    long rowCount;
    long expectedRows;

    /** Encodes the rows that a range of {@code order} names. */
    void appendRows(int leaf, PageBuilder pageBuilder, int[] order, int from, int to) {
      ChunkWriter chunk = chunks.get(leaf);
      chunk.prepareRows(pageBuilder, order, from, to, expectedRows);
      chunk.appendRows(
          pageBuilder,
          order,
          from,
          to,
          leaf == context.columns().recordKeyLeaf ? keys : ChunkWriter.Observer.NONE);
    }

    RowGroup(RecordKeyCollector keys) {
      this.keys = keys;
      var compressor =
          ParquetFiles.createCodecFactory(context.options().zstdLevel())
              .getCompressor(context.format().codec());
      for (ColumnDescriptor leaf : context.columns().leaves) {
        ChunkWriter chunk =
            new ChunkWriter(
                leaf,
                compressor,
                context.getMemoryBudget().getDictionaryBytes(),
                context::checkCancelled);
        if (context.format().bloomFilterColumns().contains(String.join(".", leaf.getPath()))) {
          chunk.enableBloomFilter();
        }
        chunks.add(chunk);
      }
    }

    long estimateSizeInBytes() {
      return chunks.stream().mapToLong(ChunkWriter::estimateSizeInBytes).sum();
    }
  }

  /** A complete output file, not yet synced. */
  public record ClosedFile(StoragePath path, long sizeInBytes, long rowCount) {}

  private record OpenFile(StoragePath path, ParquetFileWriter writer) {}

  private final RewriteContext context;
  private final Storage storage;
  private final Supplier<StoragePath> nextFile;
  private final Map<String, String> footer;
  private final FileRollingPolicy rollingPolicy;
  private final List<ClosedFile> outputs = new ArrayList<>();
  private final AtomicLong reported = new AtomicLong();
  private RowGroup openRowGroup;
  private @Nullable OpenFile file;
  private long fileRows;
  private long fileBytes;
  private long rowsTaken;
  private long bytesFlushed;

  public RollingFileWriter(
      RewriteContext context,
      Storage storage,
      Supplier<StoragePath> nextFile,
      Map<String, String> footer) {
    this.context = context;
    this.storage = storage;
    this.nextFile = nextFile;
    this.footer = footer;
    rollingPolicy =
        new FileRollingPolicy(
            context.options().targetFileBytes(),
            context.getMemoryBudget().getRowGroupBytes(),
            rowCount ->
                context.columns().recordKeyLeaf < 0
                    ? 0
                    : BloomFilter.estimateFooterBytes(context.format().keyFilter(), rowCount));
    openRowGroup = new RowGroup(new RecordKeyCollector(context.format()));
  }

  /**
   * Appends the rows of {@code batch} whose indexes are in {@code order}, which may be a subset.
   */
  public void writeBatch(RowBatch batch, int[] order) throws IOException {
    double bytesPerRow =
        rowsTaken == 0
            ? computeBytesPerRow(batch.getCompressedBytes(), batch.getRowCount())
            : computeBytesPerRow(bytesFlushed + openRowGroup.estimateSizeInBytes(), rowsTaken);
    List<FileRollingPolicy.Split> splits = splitBatch(order.length, bytesPerRow);
    List<RowGroup> groups = encodeBatch(batch, order, splits);
    for (int estimateCount = 1; rowsTaken == 0 && estimateCount < MAX_ESTIMATES; estimateCount++) {
      double measured =
          computeBytesPerRow(
              groups.stream().mapToLong(RowGroup::estimateSizeInBytes).sum(), order.length);
      List<FileRollingPolicy.Split> revisedSplits =
          rollingPolicy.splitBatch(order.length, context.rowCount(), measured, 0, 0);
      if (Math.abs(measured / bytesPerRow - 1) <= TOLERANCE || revisedSplits.equals(splits)) {
        break;
      }
      bytesPerRow = measured;
      splits = revisedSplits;
      groups.clear();
      openRowGroup = new RowGroup(new RecordKeyCollector(context.format()));
      groups = encodeBatch(batch, order, splits);
    }
    for (int i = 0; i < splits.size(); i++) {
      if (splits.get(i).endsGroup()) {
        flushRowGroup(groups.get(i));
      }
      if (splits.get(i).endsFile()) {
        endFile(groups.get(i).keys);
      }
    }
    openRowGroup = groups.get(groups.size() - 1);
    rowsTaken += order.length;
    context.progress().report("Rewriting", rowsTaken, context.rowCount());
  }

  private static double computeBytesPerRow(long bytes, long rows) {
    return (double) Math.max(1, bytes) / rows;
  }

  private List<FileRollingPolicy.Split> splitBatch(int rows, double bytesPerRow) {
    return rollingPolicy.splitBatch(
        rows,
        context.rowCount() - rowsTaken,
        bytesPerRow,
        (double) fileBytes,
        (double) openRowGroup.estimateSizeInBytes());
  }

  /** Returns the row group of each split. The last one remains open. */
  private List<RowGroup> encodeBatch(
      RowBatch batch, int[] order, List<FileRollingPolicy.Split> splits) {
    List<RowGroup> groups = new ArrayList<>(List.of(openRowGroup));
    for (FileRollingPolicy.Split split : splits) {
      RowGroup group = groups.get(groups.size() - 1);
      group.expectedRows = group.rowCount + split.rowsToEndOfGroup();
      group.rowCount += split.rowCount();
      if (split.endsGroup()) {
        groups.add(
            new RowGroup(split.endsFile() ? new RecordKeyCollector(context.format()) : group.keys));
      }
    }
    AtomicLong leavesDone = new AtomicLong();
    int duplicateLeaf = batch.findKeyDuplicate();
    batch.forEachLeaf(
        duplicateLeaf,
        (column, leaf) -> {
          PageBuilder pageBuilder = new PageBuilder(column);
          pageBuilder.trustsStoredPages = context.isPatch();
          encodeLeaf(pageBuilder, leaf, duplicateLeaf, order, splits, groups);
          long share =
              order.length * leavesDone.incrementAndGet() / (context.columns().leaves.size() + 1);
          long done = reported.accumulateAndGet(rowsTaken + share, Math::max);
          context.progress().report("Rewriting", done, context.rowCount());
        });
    return groups;
  }

  private void encodeLeaf(
      PageBuilder pageBuilder,
      int leaf,
      int duplicateLeaf,
      int[] order,
      List<FileRollingPolicy.Split> splits,
      List<RowGroup> groups) {
    boolean isKey = leaf == context.columns().recordKeyLeaf;
    int from = 0;
    for (int i = 0; i < splits.size(); i++) {
      FileRollingPolicy.Split split = splits.get(i);
      RowGroup group = groups.get(i);
      ChunkWriter chunk = group.chunks.get(leaf);
      group.appendRows(leaf, pageBuilder, order, from, from + split.rowCount());
      if (isKey && duplicateLeaf >= 0 && !group.chunks.get(duplicateLeaf).reusePages(chunk)) {
        group.appendRows(duplicateLeaf, pageBuilder, order, from, from + split.rowCount());
        if (split.endsGroup()) {
          group.chunks.get(duplicateLeaf).closeDictionary();
        }
      }
      from += split.rowCount();
      if (split.endsGroup()) {
        chunk.closeDictionary();
      }
      if (split.endsFile() && isKey) {
        group.keys.finish();
      }
    }
  }

  private void flushRowGroup(RowGroup group) throws IOException {
    if (group.rowCount == 0) {
      return;
    }
    context.checkCancelled();
    if (file == null) {
      StoragePath path = nextFile.get();
      file = new OpenFile(path, ParquetFiles.create(storage, path, context.columns().schema));
      file.writer.start();
    }
    fileRows += group.rowCount;
    fileBytes += group.estimateSizeInBytes();
    bytesFlushed += group.estimateSizeInBytes();
    if (context.columns().fileNameLeaf >= 0) {
      encodeFileName(group, file.path.name());
    }
    file.writer.startBlock(group.rowCount);
    for (ChunkWriter chunk : group.chunks) {
      chunk.writeTo(file.writer);
    }
    file.writer.endBlock();
  }

  private void encodeFileName(RowGroup group, String name) {
    int leaf = context.columns().fileNameLeaf;
    byte[] text = name.getBytes(UTF_8);
    ByteArrayBuilder plain = new ByteArrayBuilder();
    plain.putInt(text.length);
    plain.put(text, 0, text.length);
    ColumnVector column = new ColumnVector(context.columns().leaves.get(leaf), 1, 1);
    column.addRows(column.values.addPlain(ByteBuffer.wrap(plain.toArray()), 1), 1);
    PageBuilder pageBuilder = new PageBuilder(column);
    int[] sameRow = new int[(int) Math.min(group.rowCount, 1 << 20)];
    for (long left = group.rowCount; left > 0; left -= sameRow.length) {
      int rows = (int) Math.min(left, sameRow.length);
      group.appendRows(leaf, pageBuilder, sameRow, 0, rows);
    }
  }

  private void endFile(RecordKeyCollector keys) throws IOException {
    OpenFile ending = requireNonNull(file);
    Map<String, String> entries = new TreeMap<>(footer);
    entries.putAll(keys.finish());
    ending.writer.end(entries);
    file = null;
    outputs.add(new ClosedFile(ending.path, ending.writer.getPos(), fileRows));
    fileRows = 0;
    fileBytes = 0;
  }

  /** Returns the files, after verifying that they hold every row of the rewrite. */
  public List<ClosedFile> finish() {
    long written = outputs.stream().mapToLong(ClosedFile::rowCount).sum();
    if (written != context.rowCount()) {
      throw new IllegalStateException("Wrote " + written + " rows of " + context.rowCount());
    }
    return List.copyOf(outputs);
  }

  /** Closes a file that a failure left without its footer. */
  @Override
  public void close() throws IOException {
    if (file != null) {
      file.writer.close();
    }
  }
}
