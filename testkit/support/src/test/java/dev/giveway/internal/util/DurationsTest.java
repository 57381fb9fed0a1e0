package dev.giveway.internal.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DurationsTest {
  @ParameterizedTest
  @CsvSource({"0, PT0S", "500ms, PT0.5S", "' 2 S ', PT2S", "10m, PT10M", "1h, PT1H", "7d, P7D"})
  void parsesANumberAndAUnit(String text, Duration expected) {
    assertThat(Durations.parseDuration(text)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "5", "-1s", "1.5h", "1w", "99999999999999999999d"})
  void rejectsAnythingElse(String text) {
    assertThatThrownBy(() -> Durations.parseDuration(text))
        .hasMessageContaining("'" + text + "' is not a duration");
  }

  @ParameterizedTest
  @CsvSource({
    "PT1.999S, 1999ms",
    "PT119S, 119s",
    "PT2M, 2m",
    "PT47H, 47h",
    "P2D, 2d",
    "PT-3S, -3s"
  })
  void describesInTheLargestUnitThatGivesTwo(Duration duration, String expected) {
    assertThat(Durations.formatDuration(duration)).isEqualTo(expected);
  }
}
