package dev.giveway.benchmarks;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The tables that are rewritten, as DuckDB expressions over a row number {@code i}. */
enum DatasetSchema {
  TRIPS(
      1,
      """
      (hash(i, 3) % 1000000)::BIGINT AS rider, (hash(i, 4) % 50000)::BIGINT AS driver,
      (hash(i, 5) % 10000) / 100 AS fare, (hash(i, 6) % 100000) / 1000 AS distance,
      'status' || hash(i, 7) % 5 AS status,
      'https://example.com/trips/' || hash(i, 8) % 100000 || '/receipt' AS url\
      """),
  WIDE(
      40,
      IntStream.range(0, 196)
          .mapToObj(n ->
              List.of(
                          "(%s %% 1000)::INT",
                          "(%s %% 100000) / 7", "'v' || %s %% 50", "nullif(%s %% 3, 0)::BIGINT")
                      .get(n % 4)
                      .formatted("hash(i, " + (n + 10) + ")")
                  + " AS c"
                  + n)
          .collect(Collectors.joining(", "))),
  NESTED(
      8,
      """
      {'city': 'city' || hash(i, 3) % 500, 'point': {'x': hash(i, 4) % 9000 / 100, 'y': hash(i, 5) % 9000 / 100}} AS place,
      [{'sku': 'sku' || hash(i, k) % 9000, 'count': k} FOR k IN range((hash(i, 6) % 6)::INT)] AS items,
      MAP {'tag' || i % 7: nullif(hash(i, 7) % 10, 0)::INT} AS tags\
      """),
  STRINGS(
      8,
      """
      md5(i || 'a') || md5(i || 'b') AS token, repeat('word' || hash(i, 3) % 9000 || ' ', (hash(i, 4) % 60)::INT) AS body,
      'user' || hash(i, 5) % 1000000 || '@example.com' AS email\
      """),
  TINY(4000, "i AS n");

  static final int PARTITIONS = 4;

  /** The main table has this many times as many rows. */
  final int fewer;

  private final String columns;

  DatasetSchema(int fewer, String columns) {
    this.fewer = fewer;
    this.columns = columns;
  }

  /** The rows whose numbers pass a condition. Times rise with the number, give or take a minute. */
  String buildSelect(int rows, String condition) {
    return """
    SELECT md5(i::VARCHAR)::UUID::VARCHAR AS id, 'p' || i %% %d AS part, 'c' || hash(i, 1) %% 40 AS country,
      make_timestamp(1700000000000000 + i * 20000 + (hash(i, 2) %% 60000000)::BIGINT)::TIMESTAMPTZ AS ts, %s
    FROM range(%d) numbers(i) WHERE %s\
    """
        .formatted(PARTITIONS, columns, rows, condition);
  }
}
