package dev.giveway.testkit.stock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Spark with Hudi in another process, on Spark's own class path. Rows come back sorted, with their
 * columns joined by {@code |}. Thread-safe; closing kills the process.
 */
public final class SparkProcess implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Process process;
  private final Path directory;
  private final AtomicInteger lastId = new AtomicInteger();
  private final Map<Integer, CompletableFuture<List<String>>> waiting = new ConcurrentHashMap<>();

  private SparkProcess(Process process, Path directory) {
    this.process = process;
    this.directory = directory;
    Thread reader = new Thread(this::readReplies, "stock-spark-replies");
    reader.setDaemon(true);
    reader.start();
  }

  /** Starts Spark 4.0 with Hudi 1.2 and nothing of Giveway. */
  public static SparkProcess start() {
    return start(Engine.SPARK_4_HUDI_1_2, List.of());
  }

  /** Starts an engine with further jars, in this process's time zone. */
  public static SparkProcess start(Engine engine, List<Path> jars) {
    return start(SparkLauncher.of(engine, jars));
  }

  /** Starts a Spark process. Its log is under the module's {@code target}. */
  public static SparkProcess start(SparkLauncher launcher) {
    try {
      Path directory =
          Files.createTempDirectory(
              Files.createDirectories(Path.of("target", "spark").toAbsolutePath()),
              launcher.engine() + "-");
      return new SparkProcess(launcher.startDriver(directory), directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A command that starts a JVM for Spark on loopback, lacking only its main class. */
  public static List<String> buildJavaCommand(Engine engine, List<Path> jars, Path directory) {
    return SparkLauncher.of(engine, jars).buildJavaCommand(directory);
  }

  /** The jar or directory of this module. */
  public static Path getOwnClassPath() {
    return Path.of(
        URI.create(
            SparkProcess.class.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  /** Some columns of every row of a table, such as {@code id, fare}. */
  public List<String> read(String table, String columns) {
    return runQuery(table, Map.of(), "select " + columns + " from t");
  }

  /** Runs a query in which the table, loaded with these options, is called {@code t}. */
  public List<String> runQuery(String table, Map<String, String> options, String query) {
    return awaitJob(sendRequest(Request.Type.READ, "", query, table, options));
  }

  /** Starts a statement, such as a call of one of Hudi's procedures. */
  public CompletableFuture<List<String>> startSql(String statement) {
    return sendRequest(Request.Type.SQL, "", statement, "", Map.of());
  }

  /** Runs a statement in a named session, which keeps its settings and cached relations. */
  public List<String> runSql(String session, String statement) {
    return awaitJob(sendRequest(Request.Type.SQL, session, statement, "", Map.of()));
  }

  /** Starts a DataFrame write of a query's rows. */
  public CompletableFuture<List<String>> startWrite(
      String table, Map<String, String> options, String query) {
    return sendRequest(Request.Type.APPEND, "", query, table, options);
  }

  /** Writes a query's rows with {@code SaveMode.Overwrite}. */
  public void overwrite(String table, Map<String, String> options, String query) {
    awaitJob(sendRequest(Request.Type.OVERWRITE, "", query, table, options));
  }

  /** Starts an upsert through {@code SparkRDDWriteClient}, which sees only these options. */
  public CompletableFuture<List<String>> startClientUpsert(
      String table, Map<String, String> options, String query) {
    return sendRequest(Request.Type.CLIENT_UPSERT, "", query, table, options);
  }

  /**
   * Writes a query's rows as one micro-batch of the table's Structured Streaming query. A query
   * that is not running starts from its checkpoint, with these options.
   */
  public void writeMicroBatch(String table, Map<String, String> options, String query) {
    awaitJob(sendRequest(Request.Type.MICRO_BATCH, "", query, table, options));
  }

  /** Stops the table's Structured Streaming query, if it is running. */
  public void stopStream(String table) {
    awaitJob(sendRequest(Request.Type.STOP_STREAM, "", "", table, Map.of()));
  }

  /** Holds whichever job first finishes a file whose path has a match for a pattern. */
  public Gate holdAfterWriting(String pathPattern) {
    return Gate.create(directory, pathPattern);
  }

  /** Waits for a job. If it fails, the exception's message is Spark's stack trace. */
  public static List<String> awaitJob(CompletableFuture<List<String>> job) {
    try {
      return job.orTimeout(10, TimeUnit.MINUTES).join();
    } catch (CompletionException e) {
      throw new IllegalStateException(requireNonNull(e.getCause()).toString(), e);
    }
  }

  private synchronized CompletableFuture<List<String>> sendRequest(
      Request.Type type, String session, String query, String table, Map<String, String> options) {
    Request request = new Request(lastId.incrementAndGet(), type, session, query, table, options);
    CompletableFuture<List<String>> reply = new CompletableFuture<>();
    waiting.put(request.id(), reply);
    try {
      process.getOutputStream().write((JSON.writeValueAsString(request) + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException("Spark has ended; see " + directory.resolve("log"), e);
    }
    return reply;
  }

  private void readReplies() {
    Exception end = new IllegalStateException("Spark has ended; see " + directory.resolve("log"));
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        Reply reply = JSON.readValue(line, Reply.class);
        CompletableFuture<List<String>> job = requireNonNull(waiting.remove(reply.id()));
        if (reply.error().isEmpty()) {
          job.complete(reply.rows());
        } else {
          job.completeExceptionally(new IllegalStateException(reply.error()));
        }
      }
    } catch (IOException e) {
      end.addSuppressed(e);
    }
    waiting.values().forEach(job -> job.completeExceptionally(end));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
