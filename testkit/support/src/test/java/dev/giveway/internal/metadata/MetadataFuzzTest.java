package dev.giveway.internal.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.giveway.files.DataFileName;
import dev.giveway.files.FileGroupId;
import dev.giveway.format.CancelRequest;
import dev.giveway.format.DamagedMetadataException;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.format.TableConfig;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.Corrupter;
import dev.giveway.testkit.SampleTables;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each decoder, on corrupt copies of files that Hudi and Giveway wrote. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class MetadataFuzzTest {
  private static final int ROUNDS = 600;
  private static final long MAX_ALLOCATED_BYTES = 64 << 20;
  private static final StoragePath PATH = StoragePath.of(".hoodie/damaged");
  private static final InstantTime TIME = InstantTime.of("20270102172725783");

  @TempDir static Path dir;

  record Sample(String name, byte[] content, Function<byte[], ?> decoder) {
    /** The decoded value, or empty if an error names the file. Either must allocate little. */
    Optional<Object> read(byte[] bytes) {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      long before = threads.getCurrentThreadAllocatedBytes();
      try {
        return Optional.of(DamagedMetadataException.decode(PATH, bytes, decoder));
      } catch (DamagedMetadataException e) {
        assertThat(e.getMessage()).contains(PATH.value()).doesNotContain("cannot be cast");
        return Optional.empty();
      } finally {
        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
            .isLessThan(MAX_ALLOCATED_BYTES);
      }
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private static Sample createHudiSample(String table, String suffix, Function<byte[], ?> decoder)
      throws IOException {
    Path root =
        Files.exists(dir.resolve(table))
            ? dir.resolve(table)
            : SampleTables.unpackTable(table, dir);
    try (Stream<Path> files = Files.walk(root.resolve(".hoodie"), 2)) {
      Path file =
          files.filter(path -> path.toString().endsWith(suffix)).sorted().findFirst().orElseThrow();
      return new Sample(table + " " + suffix, Files.readAllBytes(file), decoder);
    }
  }

  /** The files whose encoding shows truncation. */
  static Stream<Sample> listDelimitedSamples() throws IOException {
    String v9 = "a_cow_v9_nomdt";
    CancelRequest request = new CancelRequest(TIME, "etl@host:1", "it was in the way");
    FileGroupId group = FileGroupId.of("ams", "f1");
    return Stream.of(
        createHudiSample(v9, ".commit", CommitMetadata::decode),
        createHudiSample(v9, ".replacecommit", CommitMetadata::decode),
        createHudiSample(v9, ".clustering.requested", ClusteringPlanMetadata::decode),
        createHudiSample(v9, ".clean.requested", CleanPlan::decodePlan),
        createHudiSample(v9, ".rollback.requested", RollbackPlan::decodePlan),
        createHudiSample("c_cow_v6", ".replacecommit", CommitMetadata::decode),
        new Sample(
            "Giveway's commit",
            new CommitMetadata(
                    "UPSERT", List.of(WriteStat.ofDeclaredGroup(group)), Map.of(), Map.of("k", "v"))
                .encode(Action.COMMIT),
            CommitMetadata::decode),
        new Sample("cancel request", request.encode(), bytes -> CancelRequest.decode(TIME, bytes)),
        new Sample(
            "abort record",
            new AbortRecord(
                    request,
                    "job@host:2",
                    TIME,
                    List.of(DataFileName.createBaseFilePath(group, TIME)),
                    7,
                    "")
                .encode(),
            AbortRecord::decode));
  }

  static Stream<Sample> listAllSamples() throws IOException {
    Settings settings =
        Settings.NONE
            .withOrigin(Settings.Origin.ADOPTED, List.of(TIME), Map.of("a", "b"))
            .with(Setting.LOCK_LEASE, "2s")
            .with(Setting.RETENTION, "7d")
            .with(Setting.TIMELINE_ZONE, "Asia/Tokyo");
    return Stream.concat(
        listDelimitedSamples(),
        Stream.of(
            createHudiSample("d_mor_v9", "hoodie.properties", TableConfig::decode),
            new Sample("settings", settings.encode(), Settings::decode)));
  }

  @ParameterizedTest
  @MethodSource("listAllSamples")
  void corruptionIsReadOrRejectedByNameAndNeverCostsMuch(Sample sample) {
    sample.decoder().apply(sample.content());
    Corrupter corrupter = new Corrupter(sample.name().hashCode());
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      refused += sample.read(corrupter.corrupt(sample.content())).isEmpty() ? 1 : 0;
    }
    assertThat(refused).isPositive();
  }

  @ParameterizedTest
  @MethodSource("listDelimitedSamples")
  void aFileTruncatedNeverReadsAsAnother(Sample sample) {
    Object whole = sample.decoder().apply(sample.content());
    for (int length = sample.content().length - 1;
        length > 0;
        length -= length > sample.content().length - 200 ? 1 : 37) {
      sample
          .read(Arrays.copyOf(sample.content(), length))
          .ifPresent(value -> assertThat(value).isEqualTo(whole));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'string' | 8080808008
          'bytes' | e0ffffff0f
          {'type':'fixed','name':'f','size':2000000000} | 00
          {'type':'array','items':'long'} | 8080808008
          {'type':'array','items':'null'} | e0ffffff0f00
          {'type':'map','values':'long'} | 8080808008
          {'type':'record','name':'r','fields':[{'name':'r','type':'r'}]} | 00
          ['null','long'] | 04
          """)
  void anAvroRecordThatClaimsMoreThanItHoldsIsRejected(String schema, String record)
      throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer
          .create(new Schema.Parser().parse(schema.replace('\'', '"')), file)
          .appendEncoded(ByteBuffer.wrap(HexFormat.of().parseHex(record)));
    }
    assertThat(new Sample(schema, file.toByteArray(), Fields::ofAvro).read(file.toByteArray()))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"hoodie.table.type=MERGE_ON_REA", "hoodie.table.timeline.timezone=UT"})
  void aPropertyTruncatedIsNotTakenForItsDefault(String line) {
    byte[] content = ("hoodie.table.name=t\nhoodie.table.version=9\n" + line).getBytes(UTF_8);
    assertThatThrownBy(() -> TableConfig.decode(content))
        .hasMessageContaining(line.split("=", 2)[0]);
  }

  @Test
  void settingsThatDecodeCanAllBeUsed() {
    byte[] content =
        Settings.NONE
            .with(Setting.RETENTION, "10commits")
            .with(Setting.ARCHIVE_KEEP, "5")
            .with(Setting.ABORT_GRACE, "10m")
            .encode();
    Sample sample = new Sample("settings", content, Settings::decode);
    Corrupter corrupter = new Corrupter(1);
    for (int round = 0; round < ROUNDS; round++) {
      sample
          .read(corrupter.corrupt(content))
          .map(Settings.class::cast)
          .filter(settings -> settings.values().get("format.version").equals("1"))
          .ifPresent(settings -> {
            assertThat(settings.archiveThreshold()).isPositive();
            assertThat(settings.get(Setting.ABORT_GRACE))
                .isBetween(Duration.ZERO, Duration.ofDays(3651));
          });
    }
  }
}
