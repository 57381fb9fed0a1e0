package dev.giveway.testkit.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.SparkProcess;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A run of {@code spark-submit} with the built bundle. Its log is under the module's {@code
 * target}.
 */
final class SparkSubmitProcess implements AutoCloseable {
  static final Path BUNDLE =
      Engine.getProjectDirectory().resolve("integrations/spark/target/giveway-spark-bundle.jar");
  private static final String LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private final Process process;
  private final BufferedReader output;

  private SparkSubmitProcess(Engine engine, List<Path> classPath, List<String> arguments)
      throws IOException {
    Path directory =
        Files.createTempDirectory(
            Files.createDirectories(Path.of("target", "spark").toAbsolutePath()), "submit-");
    String extra =
        classPath.stream().map(Path::toString).collect(Collectors.joining(File.pathSeparator));
    List<String> command =
        new ArrayList<>(SparkProcess.buildJavaCommand(engine, List.of(), directory));
    // Only what the user passes may make this a Spark with Hudi.
    command.removeIf(word -> word.matches("-Dspark\\.(serializer|kryo|sql|hadoop).*"));
    command.set(
        command.indexOf("-cp") + 1,
        engine.getHomeDirectory().resolve("jars") + "/*" + File.pathSeparator + extra);
    command.addAll(
        List.of(
            "org.apache.spark.deploy.SparkSubmit",
            "--conf",
            "spark.executor.extraClassPath=" + extra,
            "--conf",
            "spark.executor.extraJavaOptions=" + LIGHT_JVM));
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(directory.resolve("log").toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "SPARK_LOCAL_HOSTNAME",
                "127.0.0.1",
                "JAVA_HOME",
                engine.getJavaHome().toString(),
                "SPARK_HOME",
                engine.getHomeDirectory().toString(),
                "SPARK_SCALA_VERSION",
                engine == Engine.SPARK_4_HUDI_1_2 ? "2.13" : "2.12"));
    process = builder.start();
    output = process.inputReader(UTF_8);
  }

  /** The command as the manual gives it, with two executors in JVMs of their own. */
  static SparkSubmitProcess command(Engine engine, String... arguments) throws IOException {
    List<String> all =
        new ArrayList<>(
            List.of(
                "--master",
                "local-cluster[2,1,1024]",
                "--jars",
                engine.getHudiBundle().toString(),
                BUNDLE.toString()));
    all.addAll(List.of(arguments));
    return new SparkSubmitProcess(engine, List.of(), all);
  }

  /** A {@link ClusteringDriver}, which adds a second executor. */
  static SparkSubmitProcess driver() throws IOException {
    Engine engine = Engine.SPARK_3_HUDI_1_2;
    return new SparkSubmitProcess(
        engine,
        List.of(
            BUNDLE,
            engine.getHudiBundle(),
            SparkProcess.getOwnClassPath(),
            Path.of("target", "test-classes").toAbsolutePath()),
        List.of(
            "--master",
            "local-cluster[1,1,1024]",
            "--conf",
            "spark.serializer=org.apache.spark.serializer.KryoSerializer",
            "--conf",
            "spark.speculation=true",
            "--conf",
            "spark.speculation.task.duration.threshold=1s",
            "--class",
            ClusteringDriver.class.getName(),
            BUNDLE.toString()));
  }

  CompletableFuture<String> sendRequest(String verb, String table) throws IOException {
    process.getOutputStream().write((verb + " " + table + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    return read(lines -> lines.findFirst().orElse("Spark has ended"));
  }

  /** All of standard output. */
  String readOutput() {
    return read(lines -> lines.collect(Collectors.joining("\n"))).join();
  }

  private CompletableFuture<String> read(Function<Stream<String>, String> part) {
    return CompletableFuture.supplyAsync(
            () -> part.apply(output.lines()), work -> new Thread(work).start())
        .orTimeout(5, TimeUnit.MINUTES);
  }

  int awaitExit() {
    return process.onExit().orTimeout(5, TimeUnit.MINUTES).join().exitValue();
  }

  @Override
  public void close() {
    List<ProcessHandle> executors = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    executors.forEach(ProcessHandle::destroyForcibly);
  }
}
