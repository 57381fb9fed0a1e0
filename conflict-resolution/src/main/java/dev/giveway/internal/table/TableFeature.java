package dev.giveway.internal.table;

import static dev.giveway.internal.table.TableOperation.CLUSTER;
import static dev.giveway.internal.table.TableOperation.COMMIT_FILES;
import static dev.giveway.internal.table.TableOperation.READ_ROWS;

import java.util.Set;

/** A Hudi feature that limits Giveway, with the operations that remain supported. */
enum TableFeature {
  MERGE_ON_READ("merge-on-read storage", READ_ROWS),
  LOG_FILES("merge-on-read log files"),
  /** A file's id decides which keys belong in it, so a new file would be in no bucket. */
  BUCKET_INDEX("a bucket index", READ_ROWS),
  /** Each write has to log its changes. */
  CHANGE_DATA_CAPTURE("change data capture", READ_ROWS, CLUSTER),
  OTHER_FILE_FORMAT("base files other than Parquet"),
  /** A base file may hold only the meta columns of its rows. */
  BOOTSTRAP("bootstrapped base files"),
  /** Columns are renamed without rewriting files, and each commit has to carry their ids. */
  SCHEMA_ON_READ("schema-on-read", COMMIT_FILES),
  DROPPED_PARTITION_COLUMNS("files without the partition columns", COMMIT_FILES),
  CUSTOM_KEY_GENERATOR(
      "a key generator other than the simple, complex and non-partitioned ones",
      READ_ROWS,
      COMMIT_FILES,
      CLUSTER),
  CUSTOM_MERGE(
      "a custom payload or merge mode, or partial updates",
      READ_ROWS,
      COMMIT_FILES,
      TableOperation.DELETE_ROWS,
      CLUSTER);

  final String description;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<TableOperation> supportedOperations;

  TableFeature(String description, TableOperation... supportedOperations) {
    this.description = description;
    this.supportedOperations = Set.of(supportedOperations);
  }

  boolean supports(TableOperation operation) {
    return supportedOperations.contains(operation);
  }
}
