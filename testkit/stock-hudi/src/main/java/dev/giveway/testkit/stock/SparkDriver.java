package dev.giveway.testkit.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The program in Spark's process: it answers each line of input on a thread of its own. */
public final class SparkDriver {
  private static final ObjectMapper JSON = new ObjectMapper();

  private static final Map<String, SparkSession> SESSIONS = new ConcurrentHashMap<>();
  private static final Map<String, FileStream> STREAMS = new ConcurrentHashMap<>();

  private SparkDriver() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream replies = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    SparkSession spark = SparkSession.builder().appName("stock").getOrCreate();
    spark.sparkContext().setLogLevel(System.getProperty("giveway.test.log", "WARN"));
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      Request request = JSON.readValue(line, Request.class);
      new Thread(() -> replies.println(JSON.valueToTree(handleRequest(spark, request)).toString()))
          .start();
    }
    Runtime.getRuntime().halt(0);
  }

  private static Reply handleRequest(SparkSession root, Request request) {
    try {
      SparkSession spark =
          request.session().isEmpty()
              ? root.newSession()
              : SESSIONS.computeIfAbsent(request.session(), name -> root.newSession());
      SparkSession.setActiveSession(spark);
      return new Reply(request.id(), executeRequest(spark, request), "");
    } catch (Throwable e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return new Reply(request.id(), List.of(), trace.toString());
    }
  }

  private static List<String> executeRequest(SparkSession spark, Request request)
      throws IOException, TimeoutException {
    String table = request.table();
    Map<String, String> options = request.options();
    switch (request.type()) {
      case SQL -> {
        return collectRows(spark.sql(request.query()));
      }
      case READ -> {
        spark.read().format("hudi").options(options).load(table).createOrReplaceTempView("t");
        return collectRows(spark.sql(request.query()));
      }
      case APPEND, OVERWRITE ->
          spark
              .sql(request.query())
              .write()
              .format("hudi")
              .options(options)
              .mode(request.type().name())
              .save(table);
      case CLIENT_UPSERT -> WriteClientJob.upsert(spark.sql(request.query()), table, options);
      case MICRO_BATCH ->
          STREAMS
              .computeIfAbsent(table, FileStream::new)
              .write(spark.sql(request.query()), options);
      case STOP_STREAM -> STREAMS.computeIfAbsent(table, FileStream::new).stop();
    }
    return List.of();
  }

  private static List<String> collectRows(Dataset<Row> rows) {
    return rows.collectAsList().stream().map(row -> row.mkString("|")).sorted().toList();
  }
}
