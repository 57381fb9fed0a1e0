package dev.giveway.internal.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.StoragePath;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class RetriesTest {
  private final AtomicInteger loadCount = new AtomicInteger();

  private static int readFromVersionThree(int version) {
    if (version < 3) {
      throw new MissingFileException(StoragePath.of("manifest_" + version));
    }
    return version;
  }

  @Test
  void missingFileIsRetriedWhileTheVersionChanges() {
    int version =
        Retries.retryIfStale(loadCount::incrementAndGet, RetriesTest::readFromVersionThree);
    assertThat(version).isEqualTo(3);
  }

  @Test
  void missingFileOfTheCurrentVersionIsRethrown() {
    assertThatThrownBy(() ->
            Retries.retryIfStale(
                () -> Math.min(2, loadCount.incrementAndGet()), RetriesTest::readFromVersionThree))
        .hasMessageContaining("manifest_2");
  }

  @Test
  void otherFailuresAreNotRetried() {
    GivewayException failure = GivewayException.refused("invalid input");
    assertThatThrownBy(() ->
            Retries.retryIfStale(
                loadCount::incrementAndGet,
                version -> {
                  throw failure;
                }))
        .isSameAs(failure);
    assertThat(loadCount).hasValue(1);
  }
}
