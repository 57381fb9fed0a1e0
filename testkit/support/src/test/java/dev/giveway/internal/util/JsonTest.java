package dev.giveway.internal.util;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.giveway.files.FileGroupId;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonTest {
  record Sample(
      long size, State state, Optional<InstantTime> plan, Instant at, Duration waited, boolean on) {
    public boolean isEmpty() {
      return size == 0;
    }

    public long getDoubledSize() {
      return 2 * size;
    }
  }

  static final class MutableSample {
    String name = "default";
    long count;
  }

  private static <T> T decode(String json, Class<T> type) {
    return Json.decode(json.getBytes(UTF_8), type);
  }

  @Test
  void bindsRecordComponentsInDeclarationOrder() {
    Sample sample =
        new Sample(
            7,
            State.INFLIGHT,
            Optional.of(InstantTime.of("20270102172725783")),
            Instant.parse("2027-01-02T17:27:25.780Z"),
            Duration.ofMillis(1500),
            true);
    String json =
        """
        {"size":7,"state":"INFLIGHT","plan":"20270102172725783",\
        "at":"2027-01-02T17:27:25.780Z","waited":"PT1.5S","on":true}
        """;
    assertThat(Json.encode(sample)).asString(UTF_8).isEqualTo(json);
    assertThat(decode(json, Sample.class)).isEqualTo(sample);
  }

  @Test
  void bindsFieldsInDeclarationOrder() {
    assertThat(Json.toText(decode("{\"count\":2}", MutableSample.class)))
        .isEqualTo("{\"name\":\"default\",\"count\":2}");
  }

  @Test
  void acceptsMissingNullAndUnknownProperties() {
    assertThat(decode("{\"size\":null,\"added\":1}", Sample.class))
        .isEqualTo(new Sample(0, null, Optional.empty(), null, null, false));
  }

  @Test
  void sortsMapKeysOnlyForStorage() {
    Object value = Json.object("b", Optional.empty(), "a", "x/\uD83D\uDE00");
    assertThat(Json.toText(value)).isEqualTo("{\"b\":null,\"a\":\"x/\uD83D\uDE00\"}");
    assertThat(Json.encode(value))
        .asString(UTF_8)
        .isEqualTo("{\"a\":\"x/\uD83D\uDE00\",\"b\":null}\n");
  }

  @Test
  void writesValueTypesAsText() {
    assertThat(
            Json.toText(List.of(Action.COMMIT, StoragePath.of("a/b"), new FileGroupId("a", "f1"))))
        .isEqualTo("[\"commit\",\"a/b\",\"a/f1\"]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "null", "[]", "{", "{} {}", "{\"plan\":\"x\"}", "{\"state\":\"x\"}"})
  void rejectsMalformedContent(String json) {
    assertThatIllegalArgumentException().isThrownBy(() -> decode(json, Sample.class));
  }
}
