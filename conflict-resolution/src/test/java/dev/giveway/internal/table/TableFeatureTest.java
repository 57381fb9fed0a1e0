package dev.giveway.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableFeatureTest {
  @Test
  void docsShowTheCompatibilityMatrix() throws IOException {
    String matrix =
        Stream.of(TableFeature.values())
            .map(TableFeatureTest::formatRow)
            .collect(Collectors.joining("\n"));
    assertThat(Files.readString(Path.of("../docs/compatibility.md"))).contains(matrix);
  }

  private static String formatRow(TableFeature feature) {
    return Stream.of(TableOperation.values())
        .map(operation -> feature.supports(operation) ? "yes" : "no")
        .collect(Collectors.joining(" | ", "| " + feature.description + " | ", " |"));
  }
}
