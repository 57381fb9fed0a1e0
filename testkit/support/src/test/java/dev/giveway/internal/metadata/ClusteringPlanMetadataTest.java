package dev.giveway.internal.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.files.BaseFile;
import dev.giveway.files.LogFile;
import dev.giveway.internal.layout.FileSlice;
import dev.giveway.internal.metadata.ClusteringPlanMetadata.Group;
import dev.giveway.internal.metadata.ClusteringPlanMetadata.Input;
import dev.giveway.storage.StoragePath;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ClusteringPlanMetadataTest {
  @Test
  void logFilesOfAnInputSurviveEncoding() {
    BaseFile base = BaseFile.of(StoragePath.of("ams/f1_0-0-0_100.parquet"), 1);
    LogFile log = new LogFile(base.group(), base.time(), StoragePath.of("ams/.f1_100.log.1"), 1);
    Input input = Input.of(new FileSlice(base.group(), Optional.of(base), List.of(log)));
    ClusteringPlanMetadata plan =
        ClusteringPlanMetadata.of(List.of(new Group(List.of(input), 1)), Map.of(), 2, true, "test");

    assertThat(ClusteringPlanMetadata.decode(plan.encode("file:/t"))).contains(plan);
    assertThat(input.logFiles()).containsExactly(log.path());
  }
}
