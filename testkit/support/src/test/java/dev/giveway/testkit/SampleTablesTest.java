package dev.giveway.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.Storages;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SampleTablesTest {
  @Test
  void everyTableUnpacksAndHasItsExpectations(@TempDir Path dir) {
    for (String name : SampleTables.NAMES) {
      Storage table = Storages.open(SampleTables.unpackTable(name, dir).toString());
      assertThat(table.names(StoragePath.of(".hoodie")))
          .contains("hoodie.properties")
          .noneMatch(file -> file.endsWith(".crc"));
      assertThat(SampleTables.readExpectations(name)).isNotEmpty();
    }
  }
}
