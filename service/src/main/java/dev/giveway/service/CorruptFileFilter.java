package dev.giveway.service;

import dev.giveway.clustering.RewriteTask;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.parquet.DamagedFileException;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.service.jobs.Job;
import dev.giveway.storage.Storage;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Excludes from new plans the files that an earlier attempt could not read, and records the first
 * corrupt file that the planner skips.
 */
final class CorruptFileFilter implements Rewriter {
  private final Rewriter rewriter;
  private final Job job;
  private final AtomicReference<@Nullable Throwable> firstCorruption = new AtomicReference<>();

  CorruptFileFilter(Rewriter rewriter, Job job) {
    this.rewriter = rewriter;
    this.job = job;
  }

  Optional<Throwable> firstDamage() {
    return Optional.ofNullable(firstCorruption.get());
  }

  @Override
  public void validate(RowOrder order, Schema schema) {
    rewriter.validate(order, schema);
  }

  @Override
  public Layout inspect(Storage storage, BaseFile file) {
    try {
      if (job.isKnownCorrupt(storage, file.path())) {
        throw new DamagedFileException(
            file.path(), "an earlier attempt failed on it, and it has not changed", null);
      }
      return rewriter.inspect(storage, file);
    } catch (DamagedFileException e) {
      firstCorruption.compareAndSet(null, e);
      throw e;
    }
  }

  @Override
  public List<WrittenFile> rewrite(RewriteTask task) {
    return rewriter.rewrite(task);
  }
}
