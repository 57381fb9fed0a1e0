package dev.giveway.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UploadCleanerTest extends FakeScenario {
  @Test
  void abortsOnlyAbandonedAndExpiredUploadsOfTheTableWhateverTheLocalClock() {
    s3.pageSize = 2;
    startUpload("trips/a/file", Duration.ZERO);
    startUpload("trips/a/recent", Duration.ofDays(6));
    startUpload("trips/a//odd", Duration.ZERO);
    startUpload("trips/b/expired", Duration.ofDays(8));
    startUpload("trips2/expired", Duration.ofDays(8));
    clock.shiftWallClock(Duration.ofDays(3650));

    storage.abortUploads(FILE::equals);

    assertThat(s3.uploads).containsOnlyKeys("trips/a/recent", "trips/a//odd", "trips2/expired");
  }

  @Test
  void missingPermissionIsNotAFailure() {
    startUpload("trips/a/file", Duration.ZERO);
    s3.onNext(1, "uploads", request -> FakeS3.createErrorReply(403, "AccessDenied"));
    storage.abortUploads(FILE::equals);
    assertThat(s3.uploads).hasSize(1);
  }

  private void startUpload(String key, Duration age) {
    s3.uploads.put(key, Map.of());
    s3.uploadsByKey.put(key, new FakeS3.PendingUpload(key, Instant.now().minus(age)));
  }
}
