package dev.giveway.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackoffTest {
  @ParameterizedTest
  @CsvSource({"10, 1, 10", "10, 3, 40", "10, 4, 50", "10, 2147483647, 50", "0, 2147483647, 0"})
  void delayDoublesUpToTheMaximum(long initialMillis, int failureCount, long expectedMillis) {
    Backoff backoff = new Backoff(Duration.ofMillis(initialMillis), Duration.ofMillis(50));
    assertThat(backoff.getDelay(failureCount)).isEqualTo(Duration.ofMillis(expectedMillis));
  }
}
