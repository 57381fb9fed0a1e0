package dev.giveway.testkit.stock;

import java.util.Map;

/**
 * One piece of work for {@link SparkDriver}.
 *
 * @param session the name of a session that outlives the request, or empty for a new session
 * @param table the table to write the query's rows to, or to show to the query as {@code t}
 * @param options Hudi's, for that write or read
 */
record Request(
    int id, Type type, String session, String query, String table, Map<String, String> options) {
  enum Type {
    SQL,
    READ,
    APPEND,
    OVERWRITE,
    CLIENT_UPSERT,
    MICRO_BATCH,
    STOP_STREAM
  }
}
