package dev.giveway.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.StorageContract;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalStorageTest extends StorageContract {
  private static final StoragePath FILE = StoragePath.of("file");
  private static final byte[] CONTENT = {1};

  @TempDir Path dir;

  @Override
  protected Storage newStorage() {
    return new LocalStorage(getRoot());
  }

  private Path getRoot() {
    return dir.resolve("lake/table");
  }

  @Test
  void hadoopsChecksumIsHiddenAndGoesWhenItsFileChanges() throws IOException {
    StoragePath other = StoragePath.of("other");
    List<Runnable> changes =
        List.of(
            () -> getStorage().put(FILE, CONTENT),
            () -> getStorage().put(FILE, new byte[0]),
            () -> getStorage().move(other, FILE),
            () -> getStorage().move(FILE, other),
            () -> getStorage().delete(FILE));
    for (Runnable change : changes) {
      getStorage().put(FILE, CONTENT);
      getStorage().put(other, CONTENT);
      Path checksum = Files.createFile(getRoot().resolve(".file.crc"));
      assertThat(getStorage().names(StoragePath.ROOT)).containsOnly("file", "other");
      change.run();
      assertThat(checksum).doesNotExist();
    }
  }

  @Test
  void noTemporaryFileOutlivesAWrite() throws IOException {
    getStorage().put(StoragePath.of("folder/file"), CONTENT);
    getStorage().createIfAbsent(FILE, CONTENT);
    getStorage().createIfAbsent(FILE, CONTENT);
    assertThatThrownBy(() -> getStorage().put(StoragePath.of("folder"), CONTENT))
        .isInstanceOf(StorageException.class);
    assertThat(getRoot().toFile().list()).containsOnly("folder", "file");
  }

  @Test
  void deleteDirectoryLeavesWhatLinksPointAt() throws IOException {
    Path outside = Files.createDirectory(dir.resolve("outside"));
    Path kept = Files.createFile(outside.resolve("kept"));
    Files.createSymbolicLink(
        Files.createDirectories(getRoot().resolve("a")).resolve("link"), outside);
    Files.createSymbolicLink(getRoot().resolve("b"), outside);
    getStorage().deleteFolder(StoragePath.of("a"));
    getStorage().deleteFolder(StoragePath.of("b"));
    assertThat(kept).exists();
    assertThat(getRoot()).isEmptyDirectory();
  }

  @Test
  void aTableCanBeReachedThroughALink() throws IOException {
    Files.createSymbolicLink(getRoot().getParent(), Files.createDirectory(dir.resolve("real")));
    getStorage().put(FILE, CONTENT);
    getStorage().sync(List.of(FILE));
    assertThat(dir.resolve("real/table/file")).hasBinaryContent(CONTENT);
  }

  @Test
  void aFileHasNothingBelowIt() {
    getStorage().put(FILE, CONTENT);
    assertThat(getStorage().read(FILE.resolve("a/b"))).isEmpty();
    assertThatThrownBy(() -> getStorage().put(FILE.resolve("a/b"), CONTENT))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("file/a/b");
  }

  @Test
  void aStreamNeverOverwritesADataFile() {
    getStorage().put(FILE, CONTENT);
    assertThatThrownBy(() -> getStorage().create(FILE)).isInstanceOf(StorageException.class);
    assertThat(getStorage().read(FILE)).contains(CONTENT);
  }

  @Test
  void aNameThatIsNotUtf8IsRejectedInAListing() throws IOException {
    Files.createFile(Path.of(URI.create(Files.createDirectories(getRoot()).toUri() + "caf%E9")));
    assertThatThrownBy(() -> getStorage().names(StoragePath.ROOT))
        .hasMessageContaining("caf%E9 is not valid UTF-8");
  }

  @Test
  void aJvmThatCannotEncodeANameSaysSo() {
    getStorage().put(StoragePath.of("Zürich"), CONTENT);
    try (ChildJvm child =
        ChildJvm.start(Map.of("LC_ALL", "C"), NonAsciiNameWriter.class, getRoot().toString())) {
      assertThat(List.of(child.readLine(), child.readLine()))
          .allMatch(line -> line.contains("LC_ALL=C.UTF-8"));
    }
  }

  static final class NonAsciiNameWriter {
    public static void main(String[] arguments) {
      Storage storage = Storages.open(arguments[0]);
      printOutcome(() -> storage.names(StoragePath.ROOT));
      printOutcome(() -> storage.read(StoragePath.of("Zürich")));
    }

    private static void printOutcome(Supplier<?> call) {
      try {
        System.out.println(call.get());
      } catch (GivewayException e) {
        System.out.println(e.getMessage());
      }
    }
  }

  @Test
  void oneOfSeveralRacingProcessesWins() {
    List<ChildJvm> children =
        Stream.of("0", "1", "2")
            .map(name -> ChildJvm.start(Creator.class, getRoot().toString(), name))
            .toList();
    try {
      for (int round = 0; round < getRoundCount(); round++) {
        String slot = "slot-" + round;
        children.forEach(child -> child.writeLine(slot));
        List<String> won = children.stream().map(ChildJvm::readLine).toList();
        assertThat(won).containsOnlyOnce("true");
        assertThat(getRoot().resolve(slot)).hasContent("" + won.indexOf("true"));
      }
    } finally {
      children.forEach(ChildJvm::close);
    }
  }

  static final class Creator {
    public static void main(String[] arguments) {
      Storage storage = Storages.open(arguments[0]);
      new BufferedReader(new InputStreamReader(System.in, UTF_8))
          .lines()
          .map(slot -> storage.createIfAbsent(StoragePath.of(slot), arguments[1].getBytes(UTF_8)))
          .forEach(System.out::println);
    }
  }
}
