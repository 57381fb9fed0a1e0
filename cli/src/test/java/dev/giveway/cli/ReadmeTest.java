package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
  private static final Path EXAMPLE = Path.of("../examples/src/main/java/Trips.java");

  @Test
  void theJavaExampleCompilesAndCancelsAPlan(@TempDir Path directory) throws Exception {
    String withoutImports = Files.readString(EXAMPLE).replaceAll("(?m)^import .*\n", "").strip();
    assertThat(Files.readString(Path.of("../README.md"))).contains(withoutImports);
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    Process run =
        new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                EXAMPLE.toString(),
                directory.resolve("trips").toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(run.getInputStream().readAllBytes(), UTF_8))
        .containsPattern("Cancelled \\[\\d{17}]");
    assertThat(run.waitFor()).isZero();
  }
}
