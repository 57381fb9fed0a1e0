package dev.giveway.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class SimulationTest {
  @Test
  void guaranteesHoldAfterEveryStepOfEverySeed() {
    long seeds = Long.getLong("giveway.seeds", 2000);

    Simulation.Statistics statistics = Simulation.run(Long.getLong("giveway.seed", 0), seeds);

    System.out.println(statistics);
    assertThat(statistics.seeds()).isEqualTo(seeds);
    // A simulation in which little happens would prove little.
    assertThat(
            List.of(
                statistics.faults(),
                statistics.writes(),
                statistics.cancelledPlans(),
                statistics.archivedCommits()))
        .allMatch(count -> count >= seeds / 2);
  }

  @Test
  void seedReplaysStepForStep() {
    assertThat(Simulation.run(90, 30)).isEqualTo(Simulation.run(90, 30));
  }
}
