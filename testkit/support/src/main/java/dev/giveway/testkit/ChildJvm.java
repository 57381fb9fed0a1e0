package dev.giveway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A child process on the test class path, with line-based standard I/O. Closing kills it. */
public final class ChildJvm implements AutoCloseable {
  private final Process process;
  private final BufferedReader output;

  private ChildJvm(Process process) {
    this.process = process;
    this.output = process.inputReader(UTF_8);
  }

  /** Runs a class's {@code main}. */
  public static ChildJvm start(Class<?> main, String... arguments) {
    return start(Map.of(), main, arguments);
  }

  /** Runs a class's {@code main} with some environment variables changed. */
  public static ChildJvm start(Map<String, String> variables, Class<?> main, String... arguments) {
    return start(List.of(), variables, main, arguments);
  }

  /**
   * Runs a class's {@code main} with a disk of its own at {@code directory}. Needs {@code unshare}.
   */
  public static ChildJvm startOnSmallDisk(Path directory, long diskBytes, Class<?> main) {
    String script = "mount -t tmpfs -o \"size=$1\" tmpfs \"$2\" && shift 2 && exec \"$@\"";
    return start(
        List.of(
            "unshare",
            "-rm",
            "sh",
            "-c",
            script,
            "sh",
            Long.toString(diskBytes),
            directory.toString()),
        Map.of(),
        main,
        directory.toString());
  }

  private static ChildJvm start(
      List<String> prefix, Map<String, String> variables, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>(prefix);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(variables);
    try {
      return new ChildJvm(builder.start());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Waits for the next line of standard output. */
  public String readLine() {
    try {
      return requireNonNull(output.readLine(), "The child process ended early");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a line to standard input. */
  public void writeLine(String line) {
    try {
      process.getOutputStream().write((line + "\n").getBytes(UTF_8));
      process.getOutputStream().flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public long pid() {
    return process.pid();
  }

  /** Sends SIGKILL and waits for the process to end. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
