package dev.giveway.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.storage.HiddenFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalSweepTest {
  private static final StoragePath META = StoragePath.of(".hoodie");

  @Test
  void onlyOldTemporariesInsideTheDirectoryGo(@TempDir Path dir) throws IOException {
    Path deep = Files.createDirectories(dir.resolve(".hoodie/giveway/journal"));
    Path outside = Files.createDirectories(dir.resolve("outside"));
    Files.createSymbolicLink(deep.resolve("link"), outside);
    Path left = Files.createFile(deep.resolve(HiddenFiles.newTemporaryName()));
    List<Path> kept =
        List.of(
            Files.createFile(deep.resolve(".entry.crc")),
            Files.createFile(outside.resolve(HiddenFiles.newTemporaryName())));
    Storage storage = new LocalStorage(dir);

    assertThat(storage.sweepTemporaries(META, Instant.now().minusSeconds(3600))).isZero();
    assertThat(storage.sweepTemporaries(META, Instant.now().plusSeconds(1))).isOne();

    assertThat(left).doesNotExist();
    assertThat(kept).allMatch(Files::exists);
    assertThat(storage.sweepTemporaries(META.resolve("missing"), Instant.MAX)).isZero();
  }
}
