package dev.giveway.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import org.junit.jupiter.api.Test;

class SavepointedClusteringTest extends LifecycleScenario {
  @Test
  void replacedFilesThatASavepointKeptNeverComeBack() {
    StoragePath savepoint = createSavepoint(second.time());
    InstantTime plan = clusterFiles(first, second);
    commitToOtherPartition(5);
    runMaintenance();
    assertThat(exists(first)).isTrue();
    assertThat(isActive(plan)).isTrue();
    assertThat(readRows()).containsExactly("a=1", "b=1");

    storage.delete(savepoint);
    runMaintenance();
    assertThat(exists(first) || exists(second) || isActive(plan)).isFalse();
    assertThat(readRows()).containsExactly("a=1", "b=1");
  }
}
