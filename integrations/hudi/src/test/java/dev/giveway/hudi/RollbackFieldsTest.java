package dev.giveway.hudi;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.format.CancelRequest;
import dev.giveway.internal.metadata.RollbackPlan;
import dev.giveway.internal.util.Fields;
import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.hudi.avro.model.HoodieRollbackMetadata;
import org.apache.hudi.common.table.timeline.TimelineMetadataUtils;
import org.junit.jupiter.api.Test;

class RollbackFieldsTest {
  @Test
  void hudiSkipsTheReasonInARollback() throws IOException {
    HudiAvroModels.addToTrustedClasses();
    InstantTime write = InstantTime.of("20270102172725783");
    InstantTime rollback = InstantTime.of("20270102172726000");
    byte[] content =
        new RollbackPlan(write, Action.COMMIT, List.of(StoragePath.of("ams/file.parquet")))
            .encodeResult(
                "file:/trips",
                rollback,
                Duration.ZERO,
                Optional.of(new CancelRequest(rollback, "etl", "it lost", Optional.of(write))),
                7);

    HoodieRollbackMetadata read =
        TimelineMetadataUtils.deserializeAvroMetadata(
            new ByteArrayInputStream(content), HoodieRollbackMetadata.class);

    assertThat(Fields.ofAvro(content).get("givewayRequest").get("reason").asText())
        .isEqualTo("it lost");
    assertThat(read.getCommitsRollback()).containsExactly(write.value());
    assertThat(read.getPartitionMetadata().get("ams").getSuccessDeleteFiles())
        .containsExactly("file:/trips/ams/file.parquet");
  }
}
