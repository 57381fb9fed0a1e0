package dev.giveway.service.admission;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.testkit.ManualEnvironment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AdmissionTest {
  private static final long LARGE = 1L << 30;

  private final ManualEnvironment clock = new ManualEnvironment();
  private final Coordinator coordinator = Coordinator.inProcess();
  private final Admission admission = new Admission(coordinator, clock);

  private Ticket enqueue(String table, String job, long cost, int priority, boolean retry) {
    clock.advance(Duration.ofSeconds(1));
    return admission.enqueue(new Request(table, job, cost, priority, retry, clock.now()));
  }

  private List<String> getHolders() {
    admission.update();
    return admission.queues().stream()
        .flatMap(queue -> queue.holders().stream())
        .map(entry -> entry.request().table())
        .toList();
  }

  @Test
  void eachQueueHasItsOwnLimitAndMemory() {
    admission.configure(Map.of("small.limit", "2", "small.memory", "10MB", "large.memory", "1GB"));
    Ticket small = enqueue("a", "job", 256L << 20, 0, false);
    Ticket large = enqueue("b", "job", LARGE, 0, false);
    Stream.of("c", "d").forEach(table -> enqueue(table, "job", LARGE, 0, false));
    Stream.of("e", "f").forEach(table -> enqueue(table, "job", 1, 0, false));
    assertThat(getHolders()).containsExactlyInAnyOrder("a", "b", "e");
    assertThat(small.pollLease().orElseThrow().memoryBytes()).as("the floor").isEqualTo(32L << 20);
    assertThat(large.pollLease().orElseThrow().memoryBytes()).isEqualTo(1L << 30);
    large.pollLease().orElseThrow().close();
    assertThat(getHolders()).containsExactlyInAnyOrder("a", "c", "e");
    admission.configure(Map.of("large.enabled", "off"));
    assertThat(getHolders()).containsExactlyInAnyOrder("a", "c", "d", "e");
  }

  @Test
  void aRetryGoesFirstAndThenPriority() {
    admission.configure(Map.of("small.limit", "0"));
    enqueue("old", "job", 1, 0, false);
    enqueue("urgent", "job", 1, 5, false);
    enqueue("retry", "job", 1, -5, true);
    admission.update();
    assertThat(admission.queues().get(0).waiters())
        .extracting(entry -> entry.request().table())
        .containsExactly("retry", "urgent", "old");
  }

  @Test
  void aBusyTableCannotStarveAnother() {
    admission.configure(Map.of("small.limit", "2"));
    IntStream.range(0, 5).forEach(job -> enqueue("busy", "job" + job, 1, 100, true));
    enqueue("quiet", "job", 1, 0, false);
    assertThat(getHolders()).containsExactlyInAnyOrder("busy", "quiet");
  }

  @Test
  void waitingOutweighsPriorityInTheEnd() {
    admission.configure(Map.of("small.limit", "1"));
    enqueue("patient", "job", 1, 0, false);
    clock.advance(Duration.ofMinutes(6));
    enqueue("urgent", "job", 1, 5, false);
    assertThat(getHolders()).containsExactly("patient");
  }

  @Test
  void aWaitTimesOutAndLeavesTheQueue() {
    admission.configure(Map.of("large.limit", "0", "large.timeout", "3s"));
    assertThatThrownBy(
            () -> admission.acquire(new Request("a", "job", LARGE, 0, false, clock.now())))
        .isInstanceOf(QueueTimeoutException.class)
        .hasMessageContaining("large queue in 3s");
    assertThat(admission.queues()).allMatch(queue -> queue.waiters().isEmpty());
  }

  @Test
  void badSettingsAreRejectedAndBadStoredOnesIgnored() {
    assertThatThrownBy(() -> admission.configure(Map.of("small.limt", "1")))
        .hasMessageContaining("Did you mean small.limit?");
    assertThatThrownBy(() -> admission.configure(Map.of("memory.floor", "1")))
        .hasMessageContaining("memory.floor");
    for (String stored : List.of("{\"settings\":{\"small.limit\":\"many\"}}", "nonsense")) {
      coordinator.changeSettings(old -> stored.getBytes(UTF_8));
      assertThat(admission.settings().values().problems()).hasSize(1);
      assertThat(admission.queues().get(0).limit()).isEqualTo(4);
    }
  }
}
