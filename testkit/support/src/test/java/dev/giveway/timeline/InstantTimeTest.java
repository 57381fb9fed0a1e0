package dev.giveway.timeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.GivewayException;
import dev.giveway.testkit.Corrupter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InstantTimeTest {
  private static final Instant NOW = Instant.parse("2027-02-28T23:30:00Z");

  @ParameterizedTest
  @CsvSource({
    "0, 20270228233000000",
    "20270228232959999, 20270228233000000",
    "20270228233000000, 20270228233000001",
    "20270228235959999, 20270301000000000",
    "20270228233005, 20270228233006000",
    "20270228233000000001, 20270228233000001",
    "20270301012959999, 20270301013000000"
  })
  void theNextTimeIsTheClocksOrOneMillisecondOn(String last, String next) {
    assertThat(InstantTime.of(last).next(NOW, ZoneOffset.UTC).value()).isEqualTo(next);
  }

  @ParameterizedTest
  @ValueSource(strings = {"20270301013000000", "20270230120000000"})
  void aTimeTwoHoursAheadOrOnNoDayHasNoNext(String last) {
    assertThatThrownBy(() -> InstantTime.of(last).next(NOW, ZoneOffset.UTC))
        .isInstanceOf(GivewayException.class)
        .hasMessageContaining(last);
  }

  @ParameterizedTest
  @CsvSource({
    "20270102172725783, 2027-01-02T08:27:25.783Z",
    "20270102172725, 2027-01-02T08:27:25.999Z",
    "00000000000000000,",
    "20270102,",
    "20271302172725783,",
    "20270231172725783,"
  })
  void aTimeNamesAMomentOnlyIfItIsADate(String time, Instant moment) {
    assertThat(InstantTime.of(time).moment(ZoneId.of("Asia/Tokyo")))
        .isEqualTo(Optional.ofNullable(moment));
  }

  @Test
  void anyTextIsRejectedOrFollowedByALaterTime() {
    Corrupter corrupter = new Corrupter(4);
    for (int i = 0; i < 10_000; i++) {
      String text = corrupter.corrupt("20270228233000123");
      try {
        assertThat(InstantTime.of(text).next(NOW, ZoneOffset.UTC))
            .isGreaterThan(InstantTime.of(text));
      } catch (GivewayException e) {
        assertThat(e.getMessage()).contains(text);
      }
    }
  }
}
