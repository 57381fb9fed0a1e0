package dev.giveway.internal.metadata;

import java.util.List;

/** The five columns that Hudi puts before a table's own. */
public final class MetaColumns {
  public static final String PREFIX = "_hoodie_";
  public static final String COMMIT_TIME = "_hoodie_commit_time";
  public static final String SEQUENCE_NUMBER = "_hoodie_commit_seqno";
  public static final String RECORD_KEY = "_hoodie_record_key";
  public static final String PARTITION_PATH = "_hoodie_partition_path";
  public static final String FILE_NAME = "_hoodie_file_name";

  /** In the order of a base file's schema. */
  public static final List<String> NAMES =
      List.of(COMMIT_TIME, SEQUENCE_NUMBER, RECORD_KEY, PARTITION_PATH, FILE_NAME);

  public static final int COUNT = NAMES.size();

  private MetaColumns() {}

  /** Whether {@code name} is one of {@link #NAMES}, ignoring case. */
  public static boolean isMetaColumn(String name) {
    return NAMES.stream().anyMatch(name::equalsIgnoreCase);
  }
}
