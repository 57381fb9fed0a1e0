package dev.giveway.benchmarks;

import dev.giveway.benchmarks.adapters.DuckDb;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code bin/benchmark}. It runs in this module's directory. */
@Command(
    name = "benchmark",
    mixinStandardHelpOptions = true,
    description =
        "Runs Giveway and its peers on the same work. Exits with 1 if any run or check fails.")
public final class Benchmark implements Callable<Integer> {
  private static final Path TARGET = Path.of("target").toAbsolutePath();

  @Parameters(paramLabel = "WORK", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  private List<WorkloadType> works = List.of(WorkloadType.values());

  @Option(names = "--size", description = "smoke, small or full. Default: small.")
  private Size.Name size = Size.Name.SMALL;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "SYSTEM",
      description = "Any of ${COMPLETION-CANDIDATES}.")
  private List<SystemUnderTest> only = List.of(SystemUnderTest.values());

  @Option(names = "--jvm", paramLabel = "OPTION", description = "An option for each timed JVM.")
  private List<String> jvmOptions = new ArrayList<>();

  @Option(
      names = "--runs",
      description = "How often to run each, in turn. Medians are printed. Default: 1.")
  private int runs = 1;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Benchmark())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    DuckDb duck = new DuckDb(false);
    Report report = new Report();
    boolean passed = true;
    System.out.printf(
        "%d processors, Java %s%n", Runtime.getRuntime().availableProcessors(), Runtime.version());
    for (WorkloadType work : works) {
      // Nothing is deleted between runs: for minutes afterwards, ext4 is slower to create files.
      Path directory = Directories.createEmptyDirectory(TARGET.resolve("runs/" + work));
      for (int run = 0; run < runs; run++) {
        for (SystemUnderTest system : work.systems.stream().filter(only::contains).toList()) {
          for (boolean tuned : work.getTunings(system)) {
            Path own =
                Files.createDirectory(directory.resolve(system + (tuned ? "-tuned-" : "-") + run));
            passed &= run(work, new BenchmarkVariant(system, tuned, own, jvmOptions), duck, report);
          }
        }
      }
      report.flush();
      if (passed) {
        Directories.createEmptyDirectory(directory);
      }
    }
    return passed ? 0 : 1;
  }

  private boolean run(WorkloadType work, BenchmarkVariant variant, DuckDb duck, Report report)
      throws Exception {
    System.err.println("Running " + work + ": " + variant.getLabel());
    try {
      new Workloads(size.size, duck, TARGET.resolve("inputs"), variant, report).run(work);
      return true;
    } catch (IllegalStateException e) {
      System.out.println("\nFAILED " + work + ", " + variant.getLabel() + ": " + e.getMessage());
      return false;
    }
  }
}
