package dev.giveway.benchmarks.adapters;

import static java.util.Objects.requireNonNull;

import dev.giveway.benchmarks.trial.Commits;
import io.delta.kernel.DataWriteContext;
import io.delta.kernel.Operation;
import io.delta.kernel.Snapshot;
import io.delta.kernel.TableManager;
import io.delta.kernel.Transaction;
import io.delta.kernel.TransactionCommitResult;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.expressions.Column;
import io.delta.kernel.expressions.Literal;
import io.delta.kernel.hook.PostCommitHook;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.transaction.DataLayoutSpec;
import io.delta.kernel.types.StringType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterable;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.DataFileStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;

/** Delta Kernel with its default engine. Tuned, it keeps its snapshot and writes no checksums. */
public final class DeltaKernel implements Commits {
  private final boolean tuned;
  private final Engine engine;

  public DeltaKernel(boolean tuned) {
    this.tuned = tuned;
    this.engine = DefaultEngine.create(PlainFileSystem.configuration(tuned));
  }

  @Override
  public void create(Path table) {
    StructType schema =
        new StructType().add("id", StringType.STRING).add("part", StringType.STRING);
    TableManager.buildCreateTableTransaction(table.toString(), schema, "benchmark")
        .withDataLayoutSpec(DataLayoutSpec.partitioned(List.of(new Column("part"))))
        .withTableProperties(tuned ? Map.of("delta.checkpointInterval", "100") : Map.of())
        .build(engine)
        .commit(engine, CloseableIterable.emptyIterable());
  }

  private Snapshot load(Path table) {
    return TableManager.loadSnapshot(table.toString()).build(engine);
  }

  @Override
  public Writer createWriter(Path table) {
    AtomicReference<Optional<Snapshot>> kept = new AtomicReference<>(Optional.empty());
    return (partition, files) -> {
      Transaction transaction =
          requireNonNull(kept.get())
              .orElseGet(() -> load(table))
              .buildUpdateTableTransaction("benchmark", Operation.WRITE)
              .build(engine);
      List<DataFileStatus> written = new ArrayList<>();
      for (int i = 0; i < files; i++) {
        Path file = table.resolve(partition).resolve(UUID.randomUUID() + ".parquet");
        written.add(
            new DataFileStatus(
                file.toString(),
                Commits.writePlaceholder(file),
                Instant.now().toEpochMilli(),
                Optional.empty()));
      }
      Row state = transaction.getTransactionState(engine);
      DataWriteContext context =
          Transaction.getWriteContext(engine, state, Map.of("part", Literal.ofString(partition)));
      TransactionCommitResult result =
          transaction.commit(
              engine,
              CloseableIterable.inMemoryIterable(
                  Transaction.generateAppendActions(
                      engine, state, Utils.toCloseableIterator(written.iterator()), context)));
      kept.set(tuned ? result.getPostCommitSnapshot() : Optional.empty());
      for (PostCommitHook hook : result.getPostCommitHooks()) {
        if (!tuned || hook.getType() == PostCommitHook.PostCommitHookType.CHECKPOINT) {
          hook.threadSafeInvoke(engine);
        }
      }
    };
  }

  @Override
  public int liveFiles(Path table) throws IOException {
    int files = 0;
    try (var batches = load(table).getScanBuilder().build().getScanFiles(engine)) {
      while (batches.hasNext()) {
        try (CloseableIterator<Row> rows = batches.next().getRows()) {
          files += rows.toInMemoryList().size();
        }
      }
    }
    return files;
  }
}
