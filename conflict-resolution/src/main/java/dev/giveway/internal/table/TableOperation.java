package dev.giveway.internal.table;

/** What an entry point does to a table, as far as {@link TableFeature}s distinguish operations. */
public enum TableOperation {
  READ_ROWS("read the rows of"),
  /** Commits files that the caller wrote, or drops partitions. */
  COMMIT_FILES("write to"),
  DELETE_ROWS("delete rows from"),
  WRITE_ROWS("write rows to"),
  CLUSTER("cluster");

  final String verbPhrase;

  TableOperation(String verbPhrase) {
    this.verbPhrase = verbPhrase;
  }
}
