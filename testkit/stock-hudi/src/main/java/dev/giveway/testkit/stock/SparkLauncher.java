package dev.giveway.testkit.stock;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a Spark process is started.
 *
 * @param jars added to the class path after Spark's and Hudi's
 * @param isolated whether it gets a network namespace of its own. Only there does Hudi's timeline
 *     server run, since it binds every address.
 */
public record SparkLauncher(Engine engine, List<Path> jars, ZoneId zone, boolean isolated) {
  static final String ISOLATED_PROPERTY = "giveway.test.isolated";

  private static final List<String> OPENED_PACKAGES =
      List.of(
          "java.lang",
          "java.lang.invoke",
          "java.lang.reflect",
          "java.io",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "sun.nio.ch",
          "sun.nio.cs",
          "sun.security.action",
          "sun.util.calendar");

  /** In this process's time zone and network namespace. */
  public static SparkLauncher of(Engine engine, List<Path> jars) {
    return new SparkLauncher(engine, jars, ZoneId.systemDefault(), false);
  }

  public SparkLauncher withZone(ZoneId zone) {
    return new SparkLauncher(engine, jars, zone, isolated);
  }

  /** Needs the programs {@code unshare} and {@code ip}. */
  public SparkLauncher withTimelineServer() {
    return new SparkLauncher(engine, jars, zone, true);
  }

  /** Starts {@link SparkDriver}, with its files and its log in a directory. */
  Process startDriver(Path directory) throws IOException {
    List<String> command = new ArrayList<>();
    if (isolated) {
      command.addAll(
          List.of("unshare", "-rn", "sh", "-c", "ip link set lo up && exec \"$@\"", "sh"));
    }
    command.addAll(buildJavaCommand(directory));
    command.add("-Dspark.master=local[4]");
    command.add("-Dspark.sql.warehouse.dir=" + directory.resolve("warehouse"));
    command.add(
        "-Dspark.sql.catalog.spark_catalog=org.apache.spark.sql.hudi.catalog.HoodieCatalog");
    command.add(SparkDriver.class.getName());
    Files.writeString(
        directory.resolve("hudi-defaults.conf"),
        isolated ? "" : "hoodie.embed.timeline.server=false\n");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(directory.resolve("log").toFile());
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("HUDI_CONF_DIR", directory.toString());
    return builder.start();
  }

  /** A command that starts a JVM for Spark on loopback, lacking only its main class. */
  List<String> buildJavaCommand(Path directory) {
    List<String> classPath =
        new ArrayList<>(
            List.of(
                engine.getHomeDirectory().resolve("jars") + "/*",
                engine.getHudiBundle().toString(),
                SparkProcess.getOwnClassPath().toString()));
    jars.forEach(jar -> classPath.add(jar.toString()));
    List<String> command =
        new ArrayList<>(
            List.of(
                engine.getJavaHome().resolve("bin/java").toString(),
                "-Xmx2g",
                "-XX:TieredStopAtLevel=1",
                "-XX:ReservedCodeCacheSize=256m",
                "-XX:+UseSerialGC",
                "-cp",
                String.join(File.pathSeparator, classPath)));
    OPENED_PACKAGES.forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    Stream.of(
            Gate.DIRECTORY_PROPERTY + "=" + directory,
            ISOLATED_PROPERTY + "=" + isolated,
            "user.timezone=" + zone.getId(),
            "spark.local.dir=" + directory.resolve("local"),
            "spark.driver.host=127.0.0.1",
            "spark.driver.bindAddress=127.0.0.1",
            "spark.ui.enabled=false",
            "spark.default.parallelism=2",
            "spark.sql.shuffle.partitions=2",
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "spark.kryo.registrator=org.apache.spark.HoodieSparkKryoRegistrar",
            "spark.sql.extensions=org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
            "spark.hadoop.fs.file.impl=" + SparkProcess.class.getPackageName() + ".GatedFileSystem")
        .forEach(property -> command.add("-D" + property));
    return command;
  }
}
