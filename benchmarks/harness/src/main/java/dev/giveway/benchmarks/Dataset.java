package dev.giveway.benchmarks;

import dev.giveway.benchmarks.adapters.DuckDb;
import dev.giveway.benchmarks.trial.Rewrites;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.table.Table;
import dev.giveway.table.TableDefinition;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Hudi table of small files, made once and kept between runs, and the checks on its rewrites. */
record Dataset(DuckDb duck, Path directory, DatasetSchema shape, int rows, int files) {
  private static final String CHANGED = "i % 101 = 7";
  private static final int BUSY_SHARE = 20;

  static Dataset of(DuckDb duck, Path cache, DatasetSchema shape, int rows, int files)
      throws IOException, SQLException {
    Path directory =
        cache.resolve(shape.name().toLowerCase(Locale.ROOT) + "-" + rows + "-" + files);
    Dataset dataset = new Dataset(duck, directory, shape, rows, files);
    if (Files.notExists(dataset.computeDigests())) {
      dataset.generateRows();
    }
    return dataset;
  }

  private void generateRows() throws IOException, SQLException {
    Directories.createEmptyDirectory(directory);
    exportRows(shape.buildSelect(rows, "true"), source());
    List<String> digests = new ArrayList<>(List.of(computeDigest(buildScan(List.of(source())))));
    if (shape == DatasetSchema.TRIPS) {
      String changed =
          "SELECT * REPLACE (fare + 1 AS fare) FROM (" + shape.buildSelect(rows, CHANGED) + ")";
      exportRows(changed, changes(Rewrites.Task.UPSERT));
      digests.add(
          computeDigest(
              "(" + changed + " UNION ALL " + shape.buildSelect(rows, "NOT " + CHANGED) + ")"));
      exportRows(
          shape.buildSelect(rows, "i % " + (rows / (files / BUSY_SHARE) + 1) + " = 0"),
          changes(Rewrites.Task.BUSY));
    }
    TableDefinition definition =
        TableDefinition.keyedBy("id")
            .partitionedBy("part")
            .withHudiProperty("hoodie.datasource.write.hive_style_partitioning", "true");
    try (Table table = Table.create(directory.resolve("table").toString(), definition)) {
      TableWriter.on(table).maxFileRows(Math.max(1, rows / files)).insert(Input.files(source()));
    }
    Files.write(computeDigests(), digests);
  }

  private void exportRows(String query, Path file) throws SQLException {
    duck.runSql("COPY (" + query + ") TO " + DuckDb.quoteLiteral(file) + " (COMPRESSION zstd)");
  }

  /** All the rows, in one Parquet file. */
  Path source() {
    return directory.resolve("rows.parquet");
  }

  /**
   * The rows that a task upserts: one in 101 with a new fare, or one as it is in every 20th file.
   */
  Path changes(Rewrites.Task task) {
    return directory.resolve(task == Rewrites.Task.BUSY ? "busy.parquet" : "changed.parquet");
  }

  private Path computeDigests() {
    return directory.resolve("digests");
  }

  /** Copies the table. For a peer it is handed back to plain Hudi. */
  Path copyTable(Path target, SystemUnderTest user) throws IOException {
    Directories.copyDirectory(directory.resolve("table"), target);
    if (!user.isGiveway()) {
      try (Table table = Table.open(target.toString())) {
        table.release();
      }
    }
    return target;
  }

  /**
   * Throws unless the files hold exactly the right rows, this many times over, in the task's order.
   */
  void checkRows(Rewrites.Task task, List<Path> live, int times) throws IOException, SQLException {
    String[] once =
        Files.readAllLines(computeDigests())
            .get(task == Rewrites.Task.UPSERT ? 1 : 0)
            .split(" ", -1);
    String expected =
        Long.parseLong(once[0]) * times
            + " "
            + new BigInteger(once[1]).multiply(BigInteger.valueOf(times));
    String found = computeDigest(buildScan(live));
    if (!found.equals(expected)) {
      throw new IllegalStateException(
          "The rows' count and hash are " + found + ", not " + expected);
    }
    String codecs =
        duck.runSql(
                "SELECT string_agg(DISTINCT compression) FROM parquet_metadata("
                    + listFiles(live)
                    + ")")
            .get(0);
    if (!codecs.equals("ZSTD")) {
      throw new IllegalStateException("The files are compressed with " + codecs + ", not ZSTD");
    }
    if (task == Rewrites.Task.SORT || task == Rewrites.Task.SPILL) {
      for (Path file : live) {
        requireSorted(file);
      }
    }
    if ((task == Rewrites.Task.SORT || task == Rewrites.Task.MERGE) && live.size() * 2 > files) {
      throw new IllegalStateException(live.size() + " of " + files + " files are left");
    }
  }

  private void requireSorted(Path file) throws SQLException {
    String descents =
        duck.runSql(
                "SELECT count(*) FROM (SELECT country, ts, lag(country) OVER () AS c, lag(ts) OVER () AS t FROM "
                    + buildScan(List.of(file))
                    + ") WHERE c > country OR (c = country AND t > ts)")
            .get(0);
    if (!descents.equals("0")) {
      throw new IllegalStateException(file + " has " + descents + " rows out of order");
    }
  }

  /** The count, and the sum of a hash of every column but Hudi's own. */
  private String computeDigest(String relation) throws SQLException {
    return String.join(
        " ", duck.runSql("SELECT count(*), sum(hash(row(*COLUMNS('^[^_]')))) FROM " + relation));
  }

  private static String buildScan(List<Path> files) {
    return "read_parquet(" + listFiles(files) + ", hive_partitioning = false)";
  }

  private static String listFiles(List<Path> files) {
    return files.stream().map(DuckDb::quoteLiteral).collect(Collectors.joining(", ", "[", "]"));
  }

  /** How many files and row groups have bounds that rule out a tenth-wide range in each column. */
  String skipped(List<Path> live, String... columns) throws SQLException {
    String names = Stream.of(columns).collect(Collectors.joining("', '", "'", "'"));
    List<String> counts =
        duck.runSql(
            """
            SELECT count(*) FILTER (skipped = groups), count(*), sum(skipped), sum(groups) FROM (
              SELECT count(*) FILTER (outside) AS skipped, count(*) AS groups FROM (
                SELECT file_name, bool_or(stats_max_value::DOUBLE < 33 OR stats_min_value::DOUBLE > 43) AS outside
                FROM parquet_metadata(%s) WHERE path_in_schema IN (%s) GROUP BY file_name, row_group_id)
              GROUP BY file_name)\
            """
                .formatted(listFiles(live), names));
    return "%s of %s files, %s of %s row groups".formatted(counts.toArray());
  }
}
