package dev.giveway.s3;

import dev.giveway.GivewayException;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;

/** Tests on two temporary objects that a store enforces the conditions that the journal needs. */
record ConditionalWriteProbe(Bucket bucket, ObjectWriter writes, String source, String target) {
  /**
   * A concurrent cleanup can delete a probe object between two requests, so the probe is retried.
   */
  private static final int ATTEMPTS = 3;

  private static final String WRONG_ETAG = '"' + "0".repeat(32) + '"';

  /** Returns the first condition that the store does not enforce. The caller deletes the keys. */
  Optional<String> findIgnoredCondition() {
    if (!isEverRejected(() -> !writes.createIfAbsent(source, new byte[1]))) {
      return Optional.of("If-None-Match on PutObject");
    } else if (!isEverRejected(() -> isCopyRejected(copy -> copy.ifNoneMatch("*")))) {
      return Optional.of("If-None-Match on CopyObject");
    } else if (!isEverRejected(() -> isCopyRejected(copy -> copy.ifMatch(WRONG_ETAG)))) {
      return Optional.of("If-Match on CopyObject");
    }
    return Optional.empty();
  }

  static GivewayException createRejection(Bucket bucket, String condition) {
    return GivewayException.refused(
        "The store behind "
            + bucket.location().toUri("")
            + " does not honour "
            + condition
            + ", so two writers could overwrite each other's commits."
            + " Giveway only reads tables there. Upgrade the store, or use one with conditional writes.");
  }

  private static boolean isEverRejected(BooleanSupplier isRejected) {
    return IntStream.range(0, ATTEMPTS).anyMatch(attempt -> isRejected.getAsBoolean());
  }

  private boolean isCopyRejected(Consumer<CopyObjectRequest.Builder> condition) {
    writes.createIfAbsent(target, new byte[1]);
    CopyObjectRequest request = writes.newCopy(source, target).applyMutation(condition).build();
    return bucket.call(
        "copy " + source + " to",
        target,
        () -> {
          try {
            bucket.client().copyObject(request);
            return false;
          } catch (AwsServiceException error) {
            if (error.statusCode() == 412) {
              return true;
            } else if (error.statusCode() == 501
                || writes.createIfAbsent(source, new byte[1])
                || S3Errors.isMissing(error)) {
              return false;
            }
            throw error;
          }
        });
  }
}
