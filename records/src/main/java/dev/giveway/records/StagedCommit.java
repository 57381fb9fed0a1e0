package dev.giveway.records;

import static java.util.Objects.requireNonNull;

import dev.giveway.GivewayException;
import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.records.internal.batch.Batch;
import dev.giveway.records.internal.batch.BatchBuilder;
import dev.giveway.records.internal.batch.SpillBuffer;
import dev.giveway.records.internal.input.InputPart;
import dev.giveway.records.internal.input.InputSchema;
import dev.giveway.records.internal.key.KeyGeneratorResolver;
import dev.giveway.records.internal.merge.RecordMerger;
import dev.giveway.records.internal.read.BaseFileReader;
import dev.giveway.records.internal.schema.AvroSchemas;
import dev.giveway.records.internal.schema.ColumnType;
import dev.giveway.records.internal.schema.SchemaCompatibility;
import dev.giveway.records.internal.schema.SchemaEvolution;
import dev.giveway.records.internal.schema.SchemaMismatchException;
import dev.giveway.records.internal.write.BatchFileWriter;
import dev.giveway.records.internal.write.StageRunner;
import dev.giveway.storage.Storage;
import dev.giveway.table.Operation;
import dev.giveway.table.Receipt;
import dev.giveway.table.Snapshot;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.avro.Schema;

/** Makes one commit of staged files, under a receipt. */
record StagedCommit(
    Table table,
    Receipt receipt,
    RetryingCommitter committer,
    StageRunner stageRunner,
    BatchFileWriter.Limits limits) {
  WriteResult run(Snapshot snapshot, List<StagedFile> files) {
    Operation operation = files.get(0).operation();
    if (files.stream().anyMatch(file -> file.operation() != operation)) {
      throw GivewayException.refused(
          "One commit to "
              + table.storage().location()
              + " cannot mix staged inserts and upserts.");
    }
    Storage storage = table.storage();
    List<Schema> schemas =
        stageRunner
            .runStage(
                "Opening staged files",
                files,
                file -> {
                  file.requireIntact(storage);
                  return operation == Operation.INSERT
                      ? StagedParquet.readSchema(storage, file)
                      : StagedChanges.readSchema(storage, file);
                })
            .stream()
            .distinct()
            .toList();
    ColumnType type = evolveRowType(snapshot, schemas);
    if (operation == Operation.INSERT && canCopy(schemas, type) && hasOneKeyFilterType(files)) {
      return commitOnce(operation, write -> copyFiles(write, files, schemas));
    }
    try (SpillBuffer spill = SpillBuffer.inTemporaryDirectory(TableWriter.SPILL_THRESHOLD_BYTES)) {
      BatchBuilder builder =
          new BatchBuilder(
              operation,
              type,
              KeyGeneratorResolver.resolve(table, snapshot, type),
              RecordMerger.of(table.config()),
              spill);
      Batch batch =
          operation == Operation.INSERT
              ? builder.readInput(
                  files.stream().map(file -> StagedParquet.toInputPart(storage, file)).toList(),
                  stageRunner.progress())
              : readChanges(builder, type, files);
      return commitOnce(
          operation,
          write -> new BatchWrite(table, write, stageRunner, limits).writeBatch(operation, batch));
    }
  }

  private Batch readChanges(BatchBuilder builder, ColumnType type, List<StagedFile> files) {
    for (StagedFile file : files) {
      try {
        StagedChanges.addTo(builder, type, table.storage(), file);
      } catch (SchemaMismatchException e) {
        throw InputPart.createRejection(
            "The staged file " + file.path(), String.valueOf(e.getMessage()));
      }
    }
    return builder.build();
  }

  private RetryingCommitter.RowCounts copyFiles(
      Write write, List<StagedFile> files, List<Schema> schemas) {
    ColumnType type = evolveRowType(write.snapshot(), schemas);
    if (!canCopy(schemas, type)) {
      throw new GivewayException(
          GivewayException.Code.CONFLICT,
          "A concurrent writer changed the column types of %s. Commit the staged files again."
              .formatted(table.storage().location()));
    }
    BatchWrite.setSchema(write, type);
    write.add(
        stageRunner.runStage(
            "Writing files",
            IntStream.range(0, files.size()).boxed().toList(),
            fileIndex -> StagedParquet.copyFile(table, write, files.get(fileIndex), fileIndex)));
    return new RetryingCommitter.RowCounts(files.stream().mapToLong(StagedFile::rows).sum(), 0, 0);
  }

  private WriteResult commitOnce(
      Operation operation, Function<Write, RetryingCommitter.RowCounts> work) {
    return committer.commit(
        operation,
        write -> {
          write.once(receipt);
          return work.apply(write);
        });
  }

  private ColumnType evolveRowType(Snapshot snapshot, List<Schema> staged) {
    Schema schema = BaseFileReader.readTableSchema(table, snapshot);
    for (Schema stagedSchema : staged) {
      schema = InputSchema.evolveSchema(schema, stagedSchema, Batch.SCHEMA_CHANGED_MESSAGE);
    }
    return AvroSchemas.getRowType(requireNonNull(schema));
  }

  /** Stagers that started at different times can differ, and a commit records one type. */
  private boolean hasOneKeyFilterType(List<StagedFile> files) {
    return files.size() == 1
        || stageRunner
                .runStage(
                    "Opening staged files",
                    files,
                    file ->
                        OutputFormat.read(table.storage(), file.path(), file.bytes())
                            .map(OutputFormat::hasDynamicKeyFilter))
                .stream()
                .distinct()
                .count()
            == 1;
  }

  private static boolean canCopy(List<Schema> staged, ColumnType type) {
    ColumnType stored = ColumnType.of(SchemaEvolution.withFixedDecimals(type));
    return staged.stream()
        .allMatch(schema -> SchemaCompatibility.isStoredWithin(ColumnType.of(schema), stored));
  }
}
