package dev.giveway.s3;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.util.Backoff;
import java.io.ByteArrayInputStream;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.SdkChecksum;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;

/** Sends requests to a table's bucket, and retries those that fail transiently. */
record Bucket(S3Client client, S3Location location, Environment environment) {
  static final int MAX_ATTEMPTS = 8;
  private static final Backoff BACKOFF = Backoff.ofDoublings(Duration.ofMillis(100), MAX_ATTEMPTS);

  /** The metadata key by which a writer identifies its own object after a lost response. */
  private static final String WRITE_ID = "giveway-write";

  String getName() {
    return location.bucket();
  }

  /** Runs an idempotent {@code step} with retries. An earlier attempt can still be in flight. */
  <T> T call(String action, String key, Supplier<T> step) {
    for (int attempt = 1; ; attempt++) {
      // The SDK sends nothing for an interrupted thread, which still has to release its lock.
      boolean interrupted = Thread.interrupted();
      try {
        return step.get();
      } catch (SdkException error) {
        if (attempt == MAX_ATTEMPTS
            || !S3Errors.isTransient(error)
            || interrupted
            || !sleepBeforeRetry(attempt)) {
          throw S3Errors.toException(action, location, key, error);
        }
      } finally {
        if (interrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }

  /** As {@link #call}, but empty if the object does not exist. */
  <T> Optional<T> callIfPresent(String action, String key, Supplier<T> step) {
    return call(
        action,
        key,
        () -> {
          try {
            return Optional.of(step.get());
          } catch (SdkException error) {
            if (S3Errors.isMissing(error)) {
              return Optional.empty();
            }
            throw error;
          }
        });
  }

  /** Returns false if interrupted. */
  private boolean sleepBeforeRetry(int attempt) {
    try {
      environment.sleepUpTo(BACKOFF.getDelay(attempt));
      return true;
    } catch (GivewayException interrupted) {
      return false;
    }
  }

  Optional<HeadObjectResponse> headObject(String key) {
    return callIfPresent(
        "look up", key, () -> client.headObject(head -> head.bucket(getName()).key(key)));
  }

  /** Reads an object, or an HTTP {@code range} of it. A truncated body is a transient failure. */
  ResponseBytes<GetObjectResponse> getObject(String key, @Nullable String range) {
    ResponseBytes<GetObjectResponse> reply =
        client.getObjectAsBytes(get -> get.bucket(getName()).key(key).range(range));
    Long expectedLength = reply.response().contentLength();
    if (expectedLength != null && expectedLength != reply.asByteArrayUnsafe().length) {
      throw SdkClientException.create(
          "the response is truncated: expected %s bytes, got %s"
              .formatted(expectedLength, reply.asByteArrayUnsafe().length));
    }
    return reply;
  }

  /** Metadata that identifies the call that wrote an object. */
  Map<String, String> newWriteId() {
    return Map.of(WRITE_ID, environment.randomUuid().toString());
  }

  boolean isWriteApplied(String key, Map<String, String> writeId) {
    return headObject(key)
        .filter(found ->
            found.metadata().entrySet().stream()
                .anyMatch(entry ->
                    entry.getKey().equalsIgnoreCase(WRITE_ID)
                        && entry.getValue().equals(writeId.get(WRITE_ID))))
        .isPresent();
  }

  /** Starts the request that uploads the first {@code length} of {@code bytes}. */
  PutObjectRequest.Builder newPut(String key, byte[] bytes, int length) {
    return PutObjectRequest.builder()
        .bucket(getName())
        .key(key)
        .contentMD5(computeContentMd5(bytes, length));
  }

  /**
   * The checksum that Object Lock requires of each upload, in the one form that other stores accept
   * too. Null for a directory bucket, which supports neither Object Lock nor {@code Content-MD5}.
   */
  @Nullable String computeContentMd5(byte[] bytes, int length) {
    if (location.isDirectoryBucket()) {
      return null;
    }
    SdkChecksum md5 = SdkChecksum.forAlgorithm(DefaultChecksumAlgorithm.MD5);
    md5.update(bytes, 0, length);
    return Base64.getEncoder().encodeToString(md5.getChecksumBytes());
  }

  void abortUpload(String key, String uploadId) {
    callIfPresent(
        "abort the upload of",
        key,
        () ->
            client.abortMultipartUpload(
                abort -> abort.bucket(getName()).key(key).uploadId(uploadId)));
  }

  static RequestBody toRequestBody(byte[] bytes, int length) {
    return RequestBody.fromContentProvider(
        () -> new ByteArrayInputStream(bytes, 0, length), length, "application/octet-stream");
  }
}
