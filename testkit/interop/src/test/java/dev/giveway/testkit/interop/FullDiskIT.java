package dev.giveway.testkit.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.clustering.Clustering;
import dev.giveway.maintenance.Maintenance;
import dev.giveway.storage.StorageFullException;
import dev.giveway.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A table on a real file system of 6 MB. */
class FullDiskIT {
  @Test
  void clusteringLeavesRoomAndCleaningWorksOnAFullDisk(@TempDir Path directory) {
    try (ChildJvm child = ChildJvm.startOnSmallDisk(directory, 6 << 20, Main.class)) {
      assertThat(child.readLine()).isEqualTo("passed");
    }
  }

  /** Runs in the mount namespace, and prints one line if every assertion holds. */
  public static final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException {
      Path disk = Path.of(arguments[0]);
      try (Trips trips = Trips.create(disk.resolve("trips"))) {
        for (int fare = 0; fare < 8; fare++) {
          trips.upsert(
              fare, IntStream.range(0, 12).mapToObj(index -> "ams" + index).toArray(String[]::new));
        }
        Files.write(
            disk.resolve("large"), new byte[(int) disk.toFile().getUsableSpace() - 500_000]);
        assertThat(Clustering.on(trips.table).newPlan().run().failures())
            .singleElement()
            .isInstanceOf(StorageFullException.class);
        trips.upsert(8, "ams1");

        Files.write(disk.resolve("rest"), new byte[(int) disk.toFile().getUsableSpace()]);
        assertThatThrownBy(() -> trips.upsert(9, "ams1")).hasMessageContaining("No space left");
        trips.table.configure(Map.of("retention", "1commit", "housekeeping.min-age", "0s"));
        assertThat(Maintenance.on(trips.table).run().cleanedFiles()).isNotEmpty();

        trips.upsert(9, "ams1");
        assertThat(trips.table.timeline().pending()).isEmpty();
      }
      System.out.println("passed");
    }
  }
}
