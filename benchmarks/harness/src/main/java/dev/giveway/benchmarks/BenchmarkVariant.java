package dev.giveway.benchmarks;

import dev.giveway.benchmarks.trial.Measurements;
import dev.giveway.benchmarks.trial.Trial;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A system at its defaults or tuned, with a directory for one piece of work. */
record BenchmarkVariant(
    SystemUnderTest system, boolean tuned, Path directory, List<String> jvmOptions) {
  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  String getLabel() {
    return system + (tuned ? ", tuned" : "");
  }

  BenchmarkVariant with(String jvmOption) {
    return new BenchmarkVariant(
        system,
        tuned,
        directory,
        Stream.concat(jvmOptions.stream(), Stream.of(jvmOption)).toList());
  }

  /** One step of a {@link Trial}. */
  static String formatStep(Object... words) {
    return Stream.of(words).map(Object::toString).collect(Collectors.joining(Trial.SEPARATOR));
  }

  /** Runs steps in one new JVM. */
  void run(List<String> steps) throws IOException, InterruptedException {
    run(List.of(), steps);
  }

  /** The same under another program, such as {@code taskset}. */
  void run(List<String> launcher, List<String> steps) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(launcher);
    command.addAll(List.of(system.findJavaExecutable(), "-Xmx4g"));
    command.addAll(jvmOptions);
    command.addAll(system.getOptions(directory));
    command.addAll(List.of(Trial.class.getName(), system.adapter, Boolean.toString(tuned)));
    command.addAll(steps);
    executeSteps(command);
  }

  /**
   * Runs a program in the directory, with its output in {@code log}, and returns its milliseconds.
   */
  double executeSteps(List<String> command) throws IOException, InterruptedException {
    Path log = directory.resolve("log");
    long began = System.nanoTime();
    int status =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start()
            .waitFor();
    if (status != 0) {
      throw new IllegalStateException("It ended with status " + status + "; see " + log);
    }
    return Measurements.millisSince(began);
  }
}
