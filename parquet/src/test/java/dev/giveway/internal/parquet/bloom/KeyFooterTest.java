package dev.giveway.internal.parquet.bloom;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.parquet.footer.OutputFormat;
import dev.giveway.records.columns.TestFiles;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.LocalStorage;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.SampleTables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFooterTest {
  private static final String FILTER = "org.apache.hudi.bloomfilter";

  @ParameterizedTest
  @ValueSource(ints = {1, 1000, 65_536})
  void matchesItsKeysAndFewOthers(int count) {
    KeyFooter.Builder builder = KeyFooter.builder(OutputFormat.DEFAULT.keyFilter());
    IntStream.range(0, count).forEach(i -> builder.add("é" + i));
    String filter = builder.buildEntries().get(FILTER);
    KeyFooter footer = KeyFooter.read(Map.of(FILTER, filter));

    assertThat(IntStream.range(0, count).allMatch(i -> footer.mightContain("é" + i))).isTrue();
    assertThat(IntStream.range(0, 200_000).filter(i -> footer.mightContain("e" + i)).count())
        .isLessThan(8);
    assertThat(filter.length()).isLessThan(400 + 11 * count);
  }

  @Test
  void matchesKeysOfEveryLengthInAnyMix() {
    Random random = new Random(1);
    List<String> keys = new ArrayList<>();
    KeyFooter.Builder builder = KeyFooter.builder(OutputFormat.DEFAULT.keyFilter());
    for (int i = 0; i < 3000; i++) {
      int[] letters = random.ints(random.nextInt(1 + i / 10), 'a', 'ÿ').toArray();
      keys.add(new String(letters, 0, letters.length));
      builder.add(keys.get(i));
    }

    assertThat(keys).allMatch(KeyFooter.read(builder.buildEntries())::mightContain);
  }

  @Test
  void readsTheFootersOfHudisOwnFiles(@TempDir Path directory) {
    TestFiles table =
        new TestFiles(new LocalStorage(SampleTables.unpackTable("a_cow_v9_nomdt", directory)));
    int keys = 0;
    for (FileStatus file : table.storage.list(StoragePath.of("ams"))) {
      if (file.path().name().endsWith(".parquet")) {
        KeyFooter footer = KeyFooter.read(table.readFooterEntries(file.path()));
        for (Group row : table.read(file.path())) {
          String key = row.getString("_hoodie_record_key", 0);
          assertThat(footer.mightContain(key)).isTrue();
          assertThat(footer.mightContain(key + "x")).isFalse();
          keys++;
        }
      }
    }
    assertThat(keys).isPositive();
  }

  @Test
  void ordersKeysAsJavaDoesAndDistrustsBoundsThatDependOnIt() {
    Map<String, String> entries =
        KeyFooter.builder(OutputFormat.DEFAULT.keyFilter())
            .add("\uFFFD")
            .add("b")
            .add("😀")
            .buildEntries();
    KeyFooter inUtf8Order =
        KeyFooter.read(Map.of("hoodie_min_record_key", "b", "hoodie_max_record_key", "😀"));

    assertThat(entries)
        .containsEntry("hoodie_min_record_key", "b")
        .containsEntry("hoodie_max_record_key", "\uFFFD");
    assertThat(inUtf8Order.mightContain("\uFFFD")).isTrue();
    assertThat(inUtf8Order.mightOverlap("a", "az")).isFalse();
    assertThat(inUtf8Order.mightOverlap("a", "b")).isTrue();
  }

  @Test
  void excludesNoKeyWhenEntriesAreAbsentOrUnreadable() {
    String filter =
        KeyFooter.builder(OutputFormat.DEFAULT.keyFilter()).add("a").buildEntries().get(FILTER);
    for (Map<String, String> entries :
        List.of(
            Map.<String, String>of(),
            Map.of(FILTER, "not base64!"),
            Map.of(FILTER, filter.substring(0, 40)),
            Map.of(FILTER, filter, "hoodie_bloom_filter_type_code", "DYNAMIC_V0"),
            Map.of(FILTER, filter, "hoodie_bloom_filter_type_code", "LATER"))) {
      assertThat(KeyFooter.read(entries).mightContain("b")).isTrue();
    }
  }
}
