package dev.giveway.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.testkit.StorageContract;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class MemoryStorageTest extends StorageContract {
  private final ManualEnvironment environment = new ManualEnvironment();

  @Override
  protected Storage newStorage() {
    return new MemoryStorage(environment);
  }

  @Test
  void timesComeFromTheEnvironment() {
    environment.advance(Duration.ofHours(1));
    getStorage().put(StoragePath.of("f"), new byte[0]);
    assertThat(getStorage().stat(StoragePath.of("f")).orElseThrow().modified())
        .isEqualTo("2027-06-01T01:00:00Z");
  }
}
