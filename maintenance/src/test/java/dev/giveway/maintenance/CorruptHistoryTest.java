package dev.giveway.maintenance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.internal.timeline.TableStore;
import dev.giveway.storage.LocalStorage;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.Table;
import dev.giveway.testkit.Corrupter;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.InstantTime;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CorruptHistoryTest {
  @Test
  void aCorruptManifestIsNamedAndNeverReadAsOtherInstants(@TempDir Path dir) {
    Storage index = new LocalStorage(SampleTables.unpackTable("a_cow_v9_nomdt", dir));
    TableStore sample = Table.builder(index).open().store();
    Corrupter corruption = new Corrupter(5);
    StoragePath directory = sample.getConfig().getLayout().getHistoryDirectory();
    Supplier<List<InstantTime>> read =
        () ->
            new ArchivedTimeline(sample)
                .readInstants().stream().map(ArchivedInstant::time).toList();
    List<InstantTime> whole = read.get();
    assertThat(whole).isNotEmpty();
    StoragePath version = directory.resolve("_version_");
    StoragePath manifest =
        directory.resolve(
            "manifest_" + new String(index.read(version).orElseThrow(), UTF_8).strip());
    byte[] content = index.read(manifest).orElseThrow();
    List<byte[]> copies = new ArrayList<>(List.of("{\"files\":null}".getBytes(UTF_8)));
    Stream.generate(() -> corruption.corrupt(content)).limit(300).forEach(copies::add);
    for (byte[] copy : copies) {
      index.put(manifest, copy);
      try {
        assertThat(read.get()).isEqualTo(whole);
      } catch (GivewayException e) {
        assertThat(e).hasMessageContaining(directory.value());
      }
    }
    for (String text : List.of("", "0", "-1", "x", "99999999999")) {
      index.put(version, text.getBytes(UTF_8));
      assertThatThrownBy(read::get).hasMessageContaining(version.value());
    }
  }
}
