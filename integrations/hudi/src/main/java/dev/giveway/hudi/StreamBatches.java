package dev.giveway.hudi;

import dev.giveway.internal.checkpoint.WriterCheckpoints;
import dev.giveway.table.Table;
import java.util.Optional;
import org.apache.hudi.exception.HoodieWriteConflictException;

/**
 * Keeps a micro-batch from being written twice. Hudi's streaming sink retries a batch after any
 * failure, without checking whether it has committed.
 */
final class StreamBatches {
  private static final String IDENTIFIER =
      "hoodie.datasource.write.streaming.checkpoint.identifier";
  private static final String DEFAULT_IDENTIFIER = "default_single_writer";

  private StreamBatches() {}

  /** Call it with the lock held, on the query's thread. The sink repeats a delete on purpose. */
  static void requireNotCommitted(Table table, JobSettings job) {
    if (job.get(JobSettings.STREAM_BATCH_ID).isEmpty()
        || job.get(JobSettings.WRITE_OPERATION).filter("delete"::equals).isPresent()) {
      return;
    }
    // The sink reuses its client, whose settings keep the id of its first batch.
    Optional<String> batchId = SparkEngine.findStreamBatchId();
    String identifier = job.get(IDENTIFIER).orElse(DEFAULT_IDENTIFIER);
    if (batchId.isPresent()
        && batchId.equals(
            new WriterCheckpoints(table.store(), table.timeline()).findBatchId(identifier))) {
      throw new HoodieWriteConflictException(
          "Batch %s of the stream '%s' has already committed to %s, and failed after that. Restart the query, which then skips it."
              .formatted(batchId.get(), identifier, table.storage().location()));
    }
  }
}
