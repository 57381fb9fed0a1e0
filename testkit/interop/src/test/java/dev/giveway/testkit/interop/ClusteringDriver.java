package dev.giveway.testkit.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.clustering.ClusteringResult;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.spark.SparkClustering;
import dev.giveway.storage.HadoopLocations;
import dev.giveway.storage.Storage;
import dev.giveway.table.Housekeeping;
import dev.giveway.table.Table;
import dev.giveway.testkit.stock.Gate;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;

/**
 * A user's Spark program that calls the API. It answers each line, {@code VERB TABLE}, with one.
 */
public final class ClusteringDriver {
  private ClusteringDriver() {}

  public static void main(String[] arguments) throws IOException {
    PrintStream replies = System.out;
    System.setOut(System.err);
    SparkContext spark = new SparkContext(new SparkConf());
    addExecutorOnAnotherHost(spark);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String[] words = line.split(" ", 2);
      try (Storage storage = HadoopLocations.open(words[1], spark.hadoopConfiguration());
          Table table = Table.builder(storage).housekeeping(Housekeeping.NONE).open()) {
        replies.println(handleRequest(spark, words[0], table));
      } catch (RuntimeException | LinkageError e) {
        e.printStackTrace();
        replies.println(e.toString().replace('\n', ' '));
      }
    }
    Runtime.getRuntime().halt(0);
  }

  private static String handleRequest(SparkContext spark, String verb, Table table) {
    // Spark reads this again for each stage.
    spark.conf().set("spark.speculation", Boolean.toString(verb.equals("speculate")));
    if (verb.equals("maintain")) {
      Maintenance.on(table).run();
      return "maintained";
    }
    ClusteringResult result =
        SparkClustering.on(spark, table)
            .newPlan()
            .sortBy("fare")
            .targetFileBytes(verb.equals("split") ? 16 << 10 : 128 << 20)
            .run();
    Gate.waitUntil(() -> spark.statusTracker().getActiveJobIds().length == 0, "every job to end");
    return Stream.concat(result.outcomes().stream(), result.failures().stream())
        .map(end -> end.getClass().getSimpleName())
        .sorted()
        .collect(Collectors.joining(" "));
  }

  /** Spark speculates only on another host, and knows hosts by name. This one is loopback too. */
  private static void addExecutorOnAnotherHost(SparkContext spark) throws IOException {
    List<String> command =
        new ArrayList<>(List.of(ProcessHandle.current().info().command().orElseThrow()));
    command.addAll(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            "org.apache.spark.executor.CoarseGrainedExecutorBackend",
            "--driver-url",
            "spark://CoarseGrainedScheduler@127.0.0.1:" + spark.conf().get("spark.driver.port"),
            "--executor-id",
            "99",
            "--hostname",
            "localhost",
            "--cores",
            "1",
            "--app-id",
            spark.applicationId()));
    new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(new File("executor.log"))
        .start();
    Gate.waitUntil(() -> spark.statusTracker().getExecutorInfos().length == 3, "both executors");
  }
}
