package dev.giveway.clustering;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.giveway.table.Outcome;
import dev.giveway.table.Table;
import dev.giveway.timeline.State;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParallelRunTest {
  private Table table;
  private List<String> rows;

  @BeforeEach
  void createTable(@TempDir Path directory) {
    table = Trips.create(directory);
    List.of("ams", "ber", "lis", "sfo").forEach(city -> Trips.insertFiles(table, city, 2));
    rows = Trips.readRows(table);
  }

  /** Blocks until two plans have called it. */
  private static void awaitTwoPlans(AtomicInteger arrivalCount, CompletableFuture<Void> barrier) {
    if (arrivalCount.incrementAndGet() == 2) {
      barrier.complete(null);
    }
    barrier.orTimeout(60, TimeUnit.SECONDS).join();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void runsAsManyPlansAtOnceAsAllowed(boolean scheduledBefore) {
    AtomicInteger arrivalCount = new AtomicInteger();
    CompletableFuture<Void> barrier = new CompletableFuture<>();
    Clustering clustering =
        Clustering.on(table)
            .inParallel(() -> 2)
            .using(
                Trips.interceptRewriter((real, task) -> {
                  awaitTwoPlans(arrivalCount, barrier);
                  assertThat(table.timeline().pending())
                      .filteredOn(plan -> !scheduledBefore || plan.state() == State.INFLIGHT)
                      .hasSizeBetween(1, 2);
                  return real.rewrite(task);
                }));
    if (scheduledBefore) {
      clustering.newPlan().scheduleAll();
    }

    assertThat(clustering.newPlan().run().outcomes())
        .hasSize(4)
        .hasOnlyElementsOfType(Outcome.Completed.class);
    assertThat(table.snapshot().files()).hasSize(4);
    assertThat(Trips.readRows(table)).isEqualTo(rows);
  }

  @Test
  void aFailureIsThrownOnceTheOtherPlansHaveEnded() {
    AtomicInteger arrivalCount = new AtomicInteger();
    AtomicInteger passed = new AtomicInteger();
    CompletableFuture<Void> barrier = new CompletableFuture<>();
    Clustering clustering =
        Clustering.on(table)
            .inParallel(() -> 2)
            .using(
                Trips.interceptRewriter((real, task) -> {
                  awaitTwoPlans(arrivalCount, barrier);
                  if (passed.incrementAndGet() == 1) {
                    throw new IllegalStateException("No disk");
                  }
                  return real.rewrite(task);
                }));

    assertThatThrownBy(() -> clustering.newPlan().run()).hasMessage("No disk");
    assertThat(table.timeline().pending()).isEmpty();
    assertThat(table.snapshot().files()).hasSizeLessThan(8);
    assertThat(Trips.readRows(table)).isEqualTo(rows);
  }
}
