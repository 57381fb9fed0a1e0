package dev.giveway.flink;

import dev.giveway.Environment;
import dev.giveway.records.Stager;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.metrics.Counter;

/**
 * One attempt of one subtask. It is stateless: at each checkpoint it emits all its staged files.
 */
final class StagingWriter<T> implements CommittingSinkWriter<T, Committable> {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  /** Bounds the wait on a commit marker that a crashed committer left. */
  private static final Duration COMMIT_WAIT_TIMEOUT = Duration.ofMinutes(5);

  private final Rows<T> rows;
  private final AvroValues values;
  private final Counter sentCounter;
  private final Table table;
  private final StoragePath directory;
  private final Stager stager;
  private final long backpressureRowCount;
  private long rowCount;

  /**
   * Opens the table.
   *
   * @param backpressureRowCount the number of rows that it accepts between checkpoints before it
   *     waits for a commit
   */
  StagingWriter(
      Destination destination,
      Rows<T> rows,
      StoragePath jobDirectory,
      long backpressureRowCount,
      Counter sentCounter) {
    this.backpressureRowCount = backpressureRowCount;
    Schema schema = rows.toSchema();
    this.rows = rows;
    this.values = new AvroValues(rows.type(), schema);
    this.sentCounter = sentCounter;
    this.table = destination.openTable();
    try {
      this.directory = jobDirectory.resolve(table.store().getEnvironment().randomUuid().toString());
      this.stager = destination.createStager(table, schema, directory);
    } catch (RuntimeException e) {
      table.close();
      throw e;
    }
  }

  @Override
  public void write(T element, Context context) {
    Object row = rows.toRow().apply(element);
    if (Rows.isRetraction(row)) {
      stager.delete(values.convert(row));
    } else {
      stager.add(values.convert(row));
    }
    sentCounter.inc();
    if (++rowCount >= backpressureRowCount) {
      awaitCommit();
      rowCount = 0;
    }
  }

  /**
   * Staged rows bypass Flink's network, and so its backpressure. Without this, a backlog would make
   * each upsert larger than the last, until checkpoints timed out.
   */
  private void awaitCommit() {
    Environment environment = table.store().getEnvironment();
    StagingArea area = new StagingArea(table.storage());
    Duration deadline = environment.elapsed().plus(COMMIT_WAIT_TIMEOUT);
    while (area.isCommitting(directory.parent()) && environment.elapsed().compareTo(deadline) < 0) {
      environment.sleep(POLL_INTERVAL);
    }
  }

  /** Flink always calls {@link #prepareCommit} next. */
  @Override
  public void flush(boolean endOfInput) {}

  /** Emits a committable even without files, to mark the directory as in use. */
  @Override
  public Collection<Committable> prepareCommit() {
    rowCount = 0;
    return List.of(new Committable(directory, stager.flush()));
  }

  @Override
  public void close() {
    try (table) {
      stager.close();
    }
  }
}
