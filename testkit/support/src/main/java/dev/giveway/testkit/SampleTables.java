package dev.giveway.testkit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/**
 * Small synthetic tables: those that Hudi wrote, and {@code format-1}, which Giveway did. Those
 * with a name like {@code retry-twin} were then put into a state that Hudi's users report.
 */
public final class SampleTables {
  /** The names of Hudi's tables. */
  public static final List<String> NAMES =
      List.of("a_cow_v9_nomdt", "b_cow_v9_mdt", "c_cow_v6", "d_mor_v9", "e_cow_v8_crashed");

  private SampleTables() {}

  /**
   * Unpacks a table below a directory, with its modification times, and returns the table's
   * directory.
   */
  public static Path unpackTable(String name, Path dir) {
    try (TarArchiveInputStream tar =
        new TarArchiveInputStream(new GZIPInputStream(openResource(name + ".tar.gz")))) {
      for (TarArchiveEntry entry = tar.getNextEntry(); entry != null; entry = tar.getNextEntry()) {
        Path target = entry.resolveIn(dir.toAbsolutePath().normalize());
        Files.createDirectories(entry.isDirectory() ? target : target.getParent());
        if (!entry.isDirectory()) {
          Files.copy(tar, target);
          Files.setLastModifiedTime(target, entry.getLastModifiedTime());
        }
      }
      return dir.resolve(name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What Hudi reports for a table. */
  public static JsonNode readExpectations(String name) {
    try (InputStream json = openResource(name + ".expected.json")) {
      return new ObjectMapper().readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InputStream openResource(String file) {
    return requireNonNull(
        SampleTables.class.getResourceAsStream("tables/" + file), "No sample file " + file);
  }
}
