package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.format.TableConfig;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.timeline.MetadataTable;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.TableScenario;
import dev.giveway.table.TextRows;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tables with instants that a process in another time zone has misdated. */
class TimeZoneFindingTest extends TableScenario {
  /** Completes an instant now, as a process does whose zone is some hours ahead. */
  private InstantTime putCompleted(
      StoragePath directory, String action, int requestedOffset, int completedOffset) {
    clock.advance(Duration.ofMinutes(1));
    InstantTime time = InstantTime.at(clock.now(), ZoneOffset.ofHours(requestedOffset));
    InstantTime completed = InstantTime.at(clock.now(), ZoneOffset.ofHours(completedOffset));
    storage.put(
        directory.resolve(time + "_" + completed + "." + action),
        new CommitMetadata("UPSERT", List.of(), Map.of(), Map.of(CommitMetadata.OWNER, "job"))
            .encode(Action.COMMIT));
    return time;
  }

  private void setProperty(String key, String value) {
    Map<String, String> properties = new TreeMap<>(table.config().properties());
    properties.put(key, value);
    storage.put(TablePaths.PROPERTIES, new TableConfig(properties).encode());
    table.store().refresh();
  }

  private List<Finding> findMismatches() {
    clock.advance(Duration.ofDays(2));
    return Doctor.on(table).examine().stream()
        .filter(finding -> finding.kind() == Finding.Kind.TIME_ZONE_MISMATCH)
        .toList();
  }

  @ParameterizedTest
  @CsvSource({"-8, 8:00 hours behind", "9, 9:00 hours ahead of"})
  void misdatedCommitIsFoundDaysLater(int offset, String description) {
    InstantTime time =
        putCompleted(table.config().getLayout().getTimelineDirectory(), "commit", offset, offset);
    assertThat(findMismatches())
        .singleElement()
        .satisfies(finding -> {
          assertThat(finding.instant()).contains(time);
          assertThat(finding.problem()).contains(description);
        });
  }

  @ParameterizedTest
  @CsvSource({"deltacommit, 0, -8", "commit, 9, 9"})
  void misdatedEntryOfTheMetadataTableIsFound(
      String action, int requestedOffset, int completedOffset) {
    InstantTime time =
        putCompleted(MetadataTable.TIMELINE, action, requestedOffset, completedOffset);
    setProperty("hoodie.table.metadata.partitions", "files");
    assertThat(findMismatches()).extracting(Finding::instant).containsExactly(Optional.of(time));
  }

  @Test
  void tableThatWasCopiedSomeHoursLaterHasNoFinding() {
    clock.advance(Duration.ofHours(3));
    table.timeline().commits().stream()
        .map(commit -> commit.latestFile().path())
        .forEach(path -> storage.put(path, storage.read(path).orElseThrow()));
    TextRows.insertRows(table, "ams", "c=1");
    assertThat(findMismatches()).isEmpty();
  }

  @Test
  void adoptionAsksForTheZoneOfWritersElsewhere() {
    table.release();
    setProperty("hoodie.table.timeline.timezone", "LOCAL");
    clock.advance(Duration.ofDays(1));
    putCompleted(table.config().getLayout().getTimelineDirectory(), "commit", -8, -8);
    putCompleted(table.config().getLayout().getTimelineDirectory(), "commit", -8, -8);

    assertThatThrownBy(table::adopt)
        .hasMessageContaining("8:00 hours behind")
        .hasMessageContaining("--zone");
    assertThat(table.adopt(ZoneOffset.ofHours(-8))).isTrue();
  }
}
