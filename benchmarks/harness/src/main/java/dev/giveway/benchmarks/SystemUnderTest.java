package dev.giveway.benchmarks;

import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.SparkProcess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A system, with the adapter and the class path that run it. */
enum SystemUnderTest {
  GIVEWAY("Giveway"),
  HUDI_JAVA("HudiJava"),
  ICEBERG("Iceberg"),
  DELTA_KERNEL("DeltaKernel"),
  HUDI_SPARK("HudiSpark"),
  ICEBERG_SPARK("IcebergSpark"),
  DUCKDB("DuckDb");

  /** By name, since the class loads only on its own class path. */
  final String adapter;

  SystemUnderTest(String adapter) {
    this.adapter = SystemUnderTest.class.getPackageName() + ".adapters." + adapter;
  }

  boolean isGiveway() {
    return this == GIVEWAY;
  }

  private boolean isSpark() {
    return this == HUDI_SPARK || this == ICEBERG_SPARK;
  }

  /** The harness's own {@code java}, except for Spark 3.5, which does not start on Java 25. */
  String findJavaExecutable() {
    return isSpark()
        ? Engine.SPARK_3_HUDI_1_2.getJavaHome().resolve("bin/java").toString()
        : BenchmarkVariant.JAVA;
  }

  /** The JVM options that it needs, ending with its class path. */
  List<String> getOptions(Path scratch) throws IOException {
    Path peers = Engine.getProjectDirectory().resolve("benchmarks/peers");
    String spark =
        Engine.SPARK_3_HUDI_1_2.getHomeDirectory().resolve("jars") + "/*" + File.pathSeparator;
    String libraries =
        switch (this) {
          case GIVEWAY, DUCKDB -> System.getProperty("java.class.path");
          case HUDI_JAVA -> Files.readString(peers.resolve("hudi/target/classpath"));
          case ICEBERG -> Files.readString(peers.resolve("iceberg/target/classpath"));
          case DELTA_KERNEL -> Files.readString(peers.resolve("delta/target/classpath"));
          case HUDI_SPARK -> spark + Engine.SPARK_3_HUDI_1_2.getHudiBundle();
          case ICEBERG_SPARK -> spark + peers + "/iceberg/target/spark-runtime.jar";
        };
    List<String> options = new ArrayList<>();
    if (isSpark()) {
      // Only what Spark needs to run, and on loopback. The rest would slow it down.
      SparkProcess.buildJavaCommand(Engine.SPARK_3_HUDI_1_2, List.of(), scratch).stream()
          .filter(option -> option.matches("(--add-opens|-Dspark\\.(driver|ui|local)|-Duser).*"))
          .forEach(options::add);
    }
    options.addAll(
        List.of(
            "-cp", Path.of("target/classes").toAbsolutePath() + File.pathSeparator + libraries));
    return options;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
