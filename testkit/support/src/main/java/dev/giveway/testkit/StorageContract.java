package dev.giveway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What every {@link Storage} must do, alone and in races. Extend it once for each store. */
@Timeout(120)
public abstract class StorageContract {
  private static final int RACERS = 8;
  private static final StoragePath FILE = StoragePath.of("a/b/file");
  private static final StoragePath OTHER = StoragePath.of("c/d/other");

  private @Nullable Storage opened;

  /** Opens an empty table whose directory does not exist yet. */
  protected abstract Storage newStorage();

  /** How often each race is run. */
  protected int getRoundCount() {
    return 100;
  }

  /** The store of the running test. */
  protected final synchronized Storage getStorage() {
    if (opened == null) {
      opened = newStorage();
    }
    return opened;
  }

  @AfterEach
  void closeStorage() {
    getStorage().close();
  }

  @Test
  void whatIsMissingIsEmptyAndCanBeDeleted() {
    assertThat(getStorage().read(FILE)).isEmpty();
    assertThat(getStorage().stat(FILE)).isEmpty();
    assertThat(getStorage().list(FILE)).isEmpty();
    assertThat(getStorage().names(StoragePath.ROOT)).isEmpty();
    assertThatThrownBy(() -> getStorage().open(FILE)).isInstanceOf(MissingFileException.class);
    getStorage().delete(FILE);
    getStorage().deleteFolder(FILE.parent());
    getStorage().sync(List.of(FILE));
    assertThat(getStorage().move(FILE, OTHER)).isFalse();
    assertThat(getStorage().names(StoragePath.ROOT)).isEmpty();
  }

  @Test
  void putCreatesAndReplaces() {
    for (String content : List.of("", "one", "three", "", "")) {
      putText(FILE, content);
      assertThat(readText(FILE)).isEqualTo(content);
    }
    assertThat(getStorage().names(FILE.parent())).containsExactly("file");
  }

  @Test
  void createIfAbsentKeepsTheFirstFile() {
    assertThat(getStorage().createIfAbsent(FILE, toBytes("first"))).isTrue();
    assertThat(getStorage().createIfAbsent(FILE, toBytes("second"))).isFalse();
    getStorage().sync(List.of(FILE));
    assertThat(readText(FILE)).isEqualTo("first");
    getStorage().delete(FILE);
    assertThat(getStorage().createIfAbsent(FILE, toBytes("third"))).isTrue();
  }

  @Test
  void syncThenCreateKeepsTheFirstFileToo() {
    putText(OTHER, "staged");
    assertThat(getStorage().syncThenCreate(List.of(OTHER), FILE, toBytes("first"))).isTrue();
    assertThat(getStorage().syncThenCreate(List.of(OTHER), FILE, toBytes("second"))).isFalse();
    assertThat(readText(FILE)).isEqualTo("first");
    assertThat(readText(OTHER)).isEqualTo("staged");
  }

  @Test
  void listsDirectChildrenWithTheirSizes() {
    putText(FILE, "deep");
    putText(StoragePath.of("a/.top"), "12345");
    assertThat(getStorage().list(StoragePath.of("a")))
        .map(child -> child.path() + " " + (child.folder() ? "folder" : child.bytes()))
        .containsExactlyInAnyOrder("a/b folder", "a/.top 5");
    assertThat(getStorage().list(FILE.parent()))
        .containsExactly(getStorage().stat(FILE).orElseThrow());
    assertThat(getStorage().list(FILE)).isEmpty();
  }

  @Test
  void namesStayAsTyped() {
    List<String> names =
        List.of("a b", "a%20b", "100%", "x#y", "q?r", "k=[v]*", "a+b", "Zürich 東京");
    names.forEach(name -> putText(StoragePath.of(name).resolve(name), name));
    assertThat(getStorage().names(StoragePath.ROOT)).containsExactlyInAnyOrderElementsOf(names);
    for (String name : names) {
      assertThat(readText(getStorage().list(StoragePath.of(name)).get(0).path())).isEqualTo(name);
    }
  }

  @Test
  void aStreamedFileIsReadAtAnyOffset() throws IOException {
    byte[] content = new byte[300_000];
    new Random(1).nextBytes(content);
    try (OutputStream out = getStorage().create(FILE)) {
      out.write(content[0]);
      out.write(content, 1, content.length - 1);
    }
    try (SeekableByteChannel in = getStorage().open(FILE)) {
      assertThat(in.size()).isEqualTo(content.length);
      for (int offset : new int[] {299_990, 0, 70_000, content.length}) {
        assertThat(Channels.newInputStream(in.position(offset)).readAllBytes())
            .isEqualTo(Arrays.copyOfRange(content, offset, content.length));
      }
      assertThat(in.read(ByteBuffer.allocate(1))).isEqualTo(-1);
    }
  }

  @Test
  void moveMakesTheDirectoryReplacesTheTargetAndWorksOnce() {
    for (String content : List.of("one", "two")) {
      putText(FILE, content);
      assertThat(getStorage().move(FILE, OTHER)).isTrue();
      assertThat(getStorage().stat(FILE)).isEmpty();
      assertThat(getStorage().move(FILE, OTHER)).isFalse();
      assertThat(readText(OTHER)).isEqualTo(content);
    }
  }

  @Test
  void deleteDirectoryTakesItsTreeAndNothingElse() {
    putText(FILE, "goes");
    putText(StoragePath.of("ab/file"), "stays");
    getStorage().deleteFolder(StoragePath.of("a"));
    assertThatThrownBy(() -> getStorage().deleteFolder(StoragePath.ROOT))
        .isInstanceOf(GivewayException.class);
    assertThat(getStorage().names(StoragePath.ROOT)).containsExactly("ab");
    assertThat(getStorage().read(FILE)).isEmpty();
  }

  @Test
  void oneOfManyRacingCreatorsWins() {
    for (int round = 0; round < getRoundCount(); round++) {
      StoragePath file = StoragePath.of("round-" + round + "/slot");
      List<Boolean> won =
          Race.runConcurrently(RACERS, i -> getStorage().createIfAbsent(file, toBytes("by " + i)));
      assertThat(won).containsOnlyOnce(true);
      assertThat(readText(file)).isEqualTo("by " + won.indexOf(true));
      assertThat(getStorage().names(file.parent())).containsExactly("slot");
    }
  }

  @Test
  void racingMoversAllLeaveTheFilePublished() {
    for (int round = 0; round < getRoundCount(); round++) {
      StoragePath target = StoragePath.of("round-" + round + "/target");
      putText(FILE, "staged");
      List<Boolean> moved =
          Race.runConcurrently(
              RACERS,
              i -> {
                boolean mine = getStorage().move(FILE, target);
                assertThat(getStorage().stat(FILE)).isEmpty();
                assertThat(readText(target)).isEqualTo("staged");
                return mine;
              });
      assertThat(moved).contains(true);
    }
  }

  @Test
  void aFileBeingReplacedIsAlwaysWholeAndAlwaysListed() {
    List<String> versions = List.of("a".repeat(40_000), "b".repeat(9_000));
    putText(FILE, versions.get(0));
    whileRepeating(
        round -> putText(FILE, versions.get(round % 2)),
        () -> {
          assertThat(versions.contains(readText(FILE))).as("the file is whole").isTrue();
          assertThat(getStorage().list(FILE.parent())).map(FileStatus::path).containsExactly(FILE);
        });
  }

  @Test
  void aFileBeingCreatedIsAbsentOrWhole() {
    byte[] content = new byte[40_000];
    whileRepeating(
        round -> {
          assertThat(getStorage().createIfAbsent(FILE, content)).isTrue();
          getStorage().delete(FILE);
        },
        () -> {
          assertThat(getStorage().read(FILE).orElse(content).length).isEqualTo(content.length);
          assertThat(getStorage().list(FILE.parent())).allMatch(f -> f.bytes() == content.length);
        });
  }

  @Test
  void writersAndDirectoryDeletersDoNotFailEachOther() {
    Race.runConcurrently(
        4,
        i -> {
          for (int round = 0; round < getRoundCount(); round++) {
            if (i < 2) {
              putText(FILE.parent().resolve(i + "-" + round), "x");
            } else {
              getStorage().deleteFolder(StoragePath.of("a"));
            }
          }
          return i;
        });
    getStorage().deleteFolder(StoragePath.of("a"));
    assertThat(getStorage().names(StoragePath.ROOT)).isEmpty();
  }

  @Test
  void aSweepFailsNoWriteAndTakesNoFile() {
    putText(OTHER, "stays");
    AtomicInteger taken = new AtomicInteger();
    whileRepeating(
        round -> putText(FILE, "round " + round),
        () -> {
          // Bounded, or a write to a slow store would starve.
          if (taken.get() < 20) {
            taken.addAndGet(getStorage().sweepTemporaries(StoragePath.ROOT, Instant.MAX));
          }
          Environment.system().sleep(Duration.ofMillis(5));
        });
    assertThat(readText(FILE)).isEqualTo("round " + (getRoundCount() * 3 - 1));
    assertThat(readText(OTHER)).isEqualTo("stays");
  }

  private void whileRepeating(IntConsumer change, Runnable check) {
    AtomicBoolean done = new AtomicBoolean();
    Race.runConcurrently(
        3,
        i -> {
          try {
            if (i == 0) {
              IntStream.range(0, getRoundCount() * 3).forEach(change);
            }
            while (i > 0 && !done.get()) {
              check.run();
            }
            return i;
          } finally {
            done.set(true);
          }
        });
  }

  private void putText(StoragePath file, String content) {
    getStorage().put(file, toBytes(content));
  }

  private String readText(StoragePath file) {
    return new String(getStorage().read(file).orElseThrow(), UTF_8);
  }

  private static byte[] toBytes(String text) {
    return text.getBytes(UTF_8);
  }
}
