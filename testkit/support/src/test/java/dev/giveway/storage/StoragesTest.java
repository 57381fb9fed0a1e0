package dev.giveway.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.giveway.GivewayException;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StoragesTest {
  /** Registered as a service in the test resources. */
  public static final class Provider implements StorageProvider {
    @Override
    public Set<String> schemes() {
      return Set.of("memory");
    }

    @Override
    public Storage open(String location) {
      return new MemoryStorage(new ManualEnvironment());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "file:", "file://", "FILE://localhost"})
  void aLocalPathStaysAsTyped(String prefix) {
    assertThat(Storages.open(prefix + "/data/a b/50%20#1:x?/").location())
        .isEqualTo("file:/data/a b/50%20#1:x?");
  }

  @Test
  void aRelativePathMayHoldAColon() {
    assertThat(Storages.open("trips:2027").location())
        .isEqualTo("file:" + Path.of("trips:2027").toAbsolutePath());
  }

  @Test
  void aProviderServesItsScheme() {
    assertThat(Storages.open("memory:/table")).isInstanceOf(MemoryStorage.class);
  }

  @ParameterizedTest
  @CsvSource({
    "ftp://lake/trips, cannot trust a 'ftp' store",
    "viewfs://lake/trips, cannot trust a 'viewfs' store",
    "file://data/trips, names the host 'data'",
    "hdfs:///trips, Add hadoop-client-api and hadoop-client-runtime",
    "'', is empty"
  })
  void aLocationThatCannotBeUsedIsRejected(String location, String cause) {
    GivewayException refusal =
        catchThrowableOfType(GivewayException.class, () -> Storages.open(location));
    assertThat(refusal).hasMessageContaining(cause);
    assertThat(refusal.code()).isEqualTo(GivewayException.Code.REFUSED);
  }
}
