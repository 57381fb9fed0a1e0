package dev.giveway.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoragePathTest {
  @ParameterizedTest
  @ValueSource(strings = {"/", "/a", "a/", "a//b", ".", "..", "../a", "a/..", "a/./b", "a/../../b"})
  void aPathThatIsNotPlainIsRejected(String path) {
    assertThatThrownBy(() -> StoragePath.of(path)).hasMessageContaining("not a plain path");
    assertThatThrownBy(() -> StoragePath.of("p").resolve(path))
        .isInstanceOf(GivewayException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", ".a", "a.", "...", "..a", ".hoodie"})
  void aNameComesBackOutOfItsPath(String name) {
    StoragePath path = StoragePath.ROOT.resolve("p/q").resolve(name).resolve("");
    assertThat(path.name()).isEqualTo(name);
    assertThat(path.parent()).hasToString("p/q");
    assertThat(StoragePath.of(name).parent().parent()).isEqualTo(StoragePath.ROOT);
  }
}
