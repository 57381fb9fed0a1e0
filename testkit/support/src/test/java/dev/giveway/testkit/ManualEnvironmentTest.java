package dev.giveway.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ManualEnvironmentTest {
  private final ManualEnvironment environment = new ManualEnvironment();

  @Test
  void timersRunAtTheirTimesUnlessTheirProcessIsStopped() {
    ManualEnvironment other = environment.createProcess("other");
    List<Long> runs = new ArrayList<>();
    other.every(Duration.ofSeconds(2), () -> runs.add(other.elapsed().toSeconds()));
    environment.sleep(Duration.ofSeconds(5));
    environment.shiftWallClock(Duration.ofHours(1));
    other.pause();
    environment.advance(Duration.ofSeconds(10));
    other.resume();
    environment.advance(Duration.ofSeconds(2));
    other.kill();
    environment.advance(Duration.ofSeconds(10));
    assertThat(runs).containsExactly(2L, 4L, 15L, 17L);
    assertThat(other.now()).isEqualTo("2027-06-01T01:00:27Z");
  }

  @Test
  void uuidsRepeatOnlyForTheSameSeed() {
    assertThat(new ManualEnvironment(7).randomUuid())
        .isEqualTo(new ManualEnvironment(7).randomUuid());
    assertThat(Stream.of(environment, environment.createProcess("p"), new ManualEnvironment()))
        .map(Environment::randomUuid)
        .doesNotHaveDuplicates();
  }
}
