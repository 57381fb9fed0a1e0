package dev.giveway.testkit.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.testkit.stock.Engine;
import dev.giveway.testkit.stock.SparkLauncher;
import dev.giveway.testkit.stock.SparkProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Adoption changes no result. {@code -Dgiveway.seeds=10-49} chooses the seeds, and {@code
 * -Dgiveway.engine} an {@link Engine}. A failed seed leaves its two tables.
 */
class DifferentialIT {
  private static final String SEEDS = System.getProperty("giveway.seeds", "0-3");
  private static final Engine ENGINE =
      Engine.valueOf(System.getProperty("giveway.engine", "SPARK_3_HUDI_1_2"));
  private static final Path BUNDLE =
      Engine.getProjectDirectory().resolve("integrations/hudi/target/giveway-hudi-bundle.jar");

  @TestFactory
  Stream<DynamicTest> twinGivesTheRowsOfThePlainTable(
      @TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) {
    String[] bounds = SEEDS.split("-", -1);
    return LongStream.rangeClosed(
            Long.parseLong(bounds[0]), Long.parseLong(bounds[bounds.length - 1]))
        .mapToObj(Scenario::fromSeed)
        .map(scenario ->
            DynamicTest.dynamicTest(scenario.toString(), () -> runScenario(scenario, directory)));
  }

  private static void runScenario(Scenario scenario, Path directory) {
    System.out.println(scenario + " in " + directory);
    try (SparkProcess spark =
        SparkProcess.start(
            SparkLauncher.of(ENGINE, List.of(BUNDLE))
                .withZone(scenario.sparkZone())
                .withTimelineServer())) {
      Set<String> serviceEffects = new DifferentialRun(spark, scenario, directory).run();
      System.out.println("Seed " + scenario.seed() + " passed, with " + serviceEffects);
      assertThat(serviceEffects.isEmpty() && scenario.isRewritable())
          .as("no service ever acted")
          .isFalse();
    }
  }
}
