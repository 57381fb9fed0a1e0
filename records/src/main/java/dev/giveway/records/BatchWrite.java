package dev.giveway.records;

import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.parquet.ParquetFiles;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.PartitionRows;
import dev.giveway.records.internal.input.InputSchema;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaEvolution;
import dev.giveway.records.internal.write.BatchFileWriter;
import dev.giveway.records.internal.write.KeyLookup;
import dev.giveway.records.internal.write.PartitionMerge;
import dev.giveway.records.internal.write.StageRunner;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.avro.Schema;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.slf4j.LoggerFactory;

/**
 * One write attempt: finds the file groups that a batch changes, declares them, and writes the
 * files.
 */
record BatchWrite(
    Table table, Write write, StageRunner stageRunner, BatchFileWriter.Limits limits) {
  RetryingCommitter.RowCounts writeBatch(Operation operation, Batch batch) {
    Schema before = BaseFileReader.readTableSchema(table, write.snapshot());
    ColumnType rowType;
    if (operation == Operation.DELETE) {
      rowType = before == null ? batch.type() : AvroSchemas.getRowType(before);
    } else {
      rowType =
          ColumnType.of(
              InputSchema.evolveSchema(
                  before, batch.type().schema(), Batch.SCHEMA_CHANGED_MESSAGE));
      setSchema(write, rowType);
    }
    BatchFileWriter files = new BatchFileWriter(table, write, batch, rowType, limits);
    List<Supplier<List<WrittenFile>>> tasks = new ArrayList<>();
    long replaced = 0;
    if (operation == Operation.UPSERT || operation == Operation.DELETE) {
      for (PartitionMerge merge : declareMerges(batch, rowType)) {
        merge.edits().forEach(edit -> tasks.add(() -> List.of(files.rewriteFile(edit))));
        tasks.addAll(files.createInsertTasks(merge.lookup().getInput(), merge.newKeys()));
      }
    } else {
      if (operation != Operation.INSERT) {
        replaced =
            replacePartitions(
                operation == Operation.INSERT_OVERWRITE
                    ? batch.listPartitionPaths()
                    : write.snapshot().partitions());
      }
      for (PartitionRows input : batch.partitions()) {
        BitSet all = new BitSet();
        all.set(0, input.getRowCount());
        tasks.addAll(files.createInsertTasks(input, all));
      }
    }
    List<WrittenFile> written =
        stageRunner.runStage("Writing files", tasks, Supplier::get).stream()
            .flatMap(List::stream)
            .toList();
    write.add(written);
    return new RetryingCommitter.RowCounts(
        written.stream().mapToLong(WrittenFile::inserted).sum(),
        written.stream().mapToLong(WrittenFile::updated).sum(),
        written.stream().mapToLong(WrittenFile::deleted).sum() + replaced);
  }

  /** Hudi writes decimals as the table declares them, even in a form that Spark cannot read. */
  static void setSchema(Write write, ColumnType rowType) {
    boolean isNew = write.snapshot().timeline().commits().isEmpty();
    write.schema(isNew ? SchemaEvolution.withFixedDecimals(rowType) : rowType.schema());
  }

  /** Declares partitions that are replaced whole, and counts the rows that they lose. */
  long replacePartitions(List<String> partitions) {
    write.declarePartitions(partitions);
    List<BaseFile> files =
        partitions.stream()
            .flatMap(partition -> write.snapshot().files(partition).stream())
            .toList();
    return stageRunner.runStage("Counting old rows", files, this::readRowCount).stream()
        .mapToLong(rows -> rows)
        .sum();
  }

  private long readRowCount(BaseFile file) {
    try {
      return ParquetFiles.readFooter(table.storage(), file.path(), file.bytes())
          .getBlocks()
          .stream()
          .mapToLong(BlockMetaData::getRowCount)
          .sum();
    } catch (DamagedFileException e) {
      // An overwrite must be able to replace a corrupt file.
      LoggerFactory.getLogger(BatchWrite.class)
          .warn("The rows of the corrupt file {} are not counted", file.path());
      return 0;
    }
  }

  private List<PartitionMerge> declareMerges(Batch batch, ColumnType rowType) {
    record Search(KeyLookup lookup, BaseFile file) {}
    List<KeyLookup> lookups =
        stageRunner.runStage(
            "Indexing input",
            batch.partitions(),
            input -> new KeyLookup(table, batch, input, rowType));
    List<Search> searches = new ArrayList<>();
    for (KeyLookup lookup : lookups) {
      write
          .snapshot()
          .files(lookup.getInput().getPartition())
          .forEach(file -> searches.add(new Search(lookup, file)));
    }
    Map<String, List<PartitionMerge.Matches>> matches =
        stageRunner
            .runStage(
                "Finding keys",
                searches,
                search -> PartitionMerge.Matches.find(search.lookup, search.file))
            .stream()
            .collect(Collectors.groupingBy(found -> found.file().group().partition()));
    Map<String, PartitionMerge> merges = new LinkedHashMap<>();
    for (KeyLookup lookup : lookups) {
      String partition = lookup.getInput().getPartition();
      merges.put(partition, PartitionMerge.of(lookup, matches.getOrDefault(partition, List.of())));
    }
    write.declare(
        merges.values().stream()
            .flatMap(merge -> merge.edits().stream())
            .map(edit -> edit.file().group())
            .toList());
    if (merges.values().stream().anyMatch(merge -> !merge.absentKeys().isEmpty())) {
      write.require((commit, files) -> requireKeysStillAbsent(merges, commit, files));
    }
    return List.copyOf(merges.values());
  }

  /** Two writes of one new key share no file group, so only this check detects their conflict. */
  private void requireKeysStillAbsent(
      Map<String, PartitionMerge> merges, InstantTime commit, List<WrittenFile> files) {
    for (WrittenFile written : files) {
      PartitionMerge merge = merges.get(written.file().group().partition());
      if (merge != null && merge.conflictsWith(written.file())) {
        throw new ConflictException(
            write.instant(), commit, commit + " added one of its new keys first");
      }
    }
  }
}
