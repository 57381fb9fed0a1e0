package dev.giveway.timeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.Corrupter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The names of instants' files and of data files. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class NamesTest {
  private static final StoragePath DIRECTORY = StoragePath.of(".hoodie/timeline");
  private static final InstantTime TIME = InstantTime.of("20270102172725783");
  private static final InstantTime END = InstantTime.of("20270102172726001");

  static Timeline createTimeline(String... names) {
    return Timeline.of(
        Stream.of(names).map(name -> InstantFile.parse(DIRECTORY, name).orElseThrow()).toList(),
        Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "commit, inflight, commit, true",
    "deltacommit, deltacommit.inflight, deltacommit, true",
    "replacecommit, replacecommit.inflight, replacecommit, true",
    "clustering, clustering.inflight, replacecommit, true",
    "compaction, compaction.inflight, commit, true",
    "logcompaction, logcompaction.inflight, deltacommit, true",
    "clean, clean.inflight, clean, false",
    "rollback, rollback.inflight, rollback, false",
    "savepoint, savepoint.inflight, savepoint, false",
    "restore, restore.inflight, restore, false",
    "indexing, indexing.inflight, indexing, false",
    "schemacommit, schemacommit.inflight, schemacommit, false",
    "vacuum, vacuum.inflight, vacuum, false"
  })
  void anActionsThreeFilesMakeOneInstant(
      String name, String inflight, String completed, boolean writesData) {
    Action action = new Action(name);
    List<InstantFile> files =
        List.of(
            InstantFile.of(DIRECTORY, TIME, action, State.REQUESTED),
            InstantFile.of(DIRECTORY, TIME, action, State.INFLIGHT),
            InstantFile.completed(DIRECTORY, TIME, action, END));
    String[] names = {
      TIME + "." + name + ".requested", TIME + "." + inflight, TIME + "_" + END + "." + completed
    };
    assertThat(files).map(file -> file.path().name()).containsExactly(names);
    for (int count = 1; count <= 3; count++) {
      assertThat(createTimeline(Arrays.copyOf(names, count)).instants())
          .singleElement()
          .extracting(TableInstant::latestFile)
          .isEqualTo(files.get(count - 1));
    }
    assertThat(createTimeline(names).isCommitted(TIME)).isEqualTo(writesData);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "20270102172725783",
        "20200102172725",
        "00000000000000000",
        "20270102172725783001"
      })
  void version6HasNoCompletionTimeAndTimesOfSeveralLengths(String time) {
    TableInstant instant = createTimeline(time + ".commit", time + ".inflight").instants().get(0);
    assertThat(instant.time().value()).isEqualTo(time);
    assertThat(instant.isCommit()).isTrue();
    assertThat(instant.completionTime()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "history",
        "hoodie.properties",
        ".1.commit.crc",
        "1.commit.tmp",
        "1.commit.requested.3f2a",
        "1_.commit",
        "1_2_3.commit",
        "-1.commit",
        "\u0661.commit",
        "1.COMMIT",
        "1.commit\n",
        "1 (copy).commit"
      })
  void otherFilesAreNoInstants(String name) {
    assertThat(InstantFile.parse(DIRECTORY, name)).isEmpty();
  }

  @Test
  void aSavepointSharesItsCommitsTimeAndDoesNotStartTheTimeline() {
    Timeline timeline = createTimeline("3_4.commit", "3_5.savepoint", "6_7.commit");
    assertThat(timeline.find(InstantTime.of("3")).orElseThrow().action()).isEqualTo(Action.COMMIT);
    assertThat(timeline.start()).contains(InstantTime.of("6"));
  }

  @Test
  void aFileIsCommittedIfItsInstantCompletedOrIsOlderThanTheFirstCommit() {
    Timeline timeline =
        createTimeline(
            "2.inflight", "3_9.commit", "4.clustering.aborted", "5_6.clean", "7_8.replacecommit");
    assertThat(
            Stream.of("1", "2", "3", "4", "5", "6", "7", "8")
                .filter(time -> timeline.isCommitted(InstantTime.of(time))))
        .containsExactly("1", "3", "7");
    assertThat(timeline.lastTime()).contains(InstantTime.of("9"));
  }

  @Test
  void aCorruptInstantNameIsSkippedOrMeansWhatItSays() {
    Corrupter corrupter = new Corrupter(1);
    List<String> names =
        List.of(TIME + "_" + END + ".commit", TIME + ".inflight", TIME + ".clustering.aborted");
    List<InstantFile> read =
        IntStream.range(0, 10_000)
            .mapToObj(i -> InstantFile.parse(DIRECTORY, corrupter.corrupt(names.get(i % 3))))
            .flatMap(Optional::stream)
            .toList();
    assertThat(read)
        .hasSizeBetween(100, 9_000)
        .allSatisfy(file -> {
          assertThat(file.path().parent()).isEqualTo(DIRECTORY);
          assertThat(file.path().name()).matches(file.time() + "[_.].*");
          assertThat(file.state() == State.COMPLETED)
              .isEqualTo(!file.path().name().matches(".*\\.(inflight|aborted)"));
        });
  }

  @ParameterizedTest
  @CsvSource({
    "2027/06/a1-0_3-45-678_20270102172725783.parquet, 2027/06, false",
    "a1-0_0-0-0_20270102172725783.orc, '', false",
    "ams/.a1-0_20270102172725783.log.2_1-0-1, ams, true",
    "ams/.a1-0_20270102172725783.log.1, ams, true"
  })
  void aDataFileNamesItsGroupAndTime(String path, String partition, boolean log) {
    assertThat(DataFileName.parse(StoragePath.of(path)))
        .contains(new DataFileName(FileGroupId.of(partition, "a1-0"), TIME, log));
  }

  @Test
  void aCorruptDataFileNameIsSkippedOrMeansWhatItSays() {
    Corrupter corrupter = new Corrupter(2);
    int read = 0;
    for (int i = 0; i < 10_000; i++) {
      String name =
          corrupter
                  .corrupt(
                      i % 2 == 0
                          ? "a1-0_3-4-5_" + TIME + ".parquet"
                          : ".a1-0_" + TIME + ".log.2_1-0-1")
                  .replace("/", "")
              + (i % 100 == 0 ? "_1".repeat(50_000) : "");
      Optional<DataFileName> parsed =
          name.matches("\\.{0,2}") ? Optional.empty() : DataFileName.parse(StoragePath.of(name));
      if (parsed.isPresent()) {
        read++;
        assertThat(name)
            .startsWith((parsed.get().log() ? "." : "") + parsed.get().group().fileId() + "_")
            .contains("_" + parsed.get().time() + ".");
      }
    }
    assertThat(read).isBetween(100, 9_000);
  }
}
