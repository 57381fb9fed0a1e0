package dev.giveway.s3;

import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.SdkPlugin;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;

/** The three writes that the journal requires, each safe against a request that is applied late. */
final class ObjectWriter {
  /** Applied to a request, since a caller's client may retry. */
  private static final SdkPlugin NO_RETRIES =
      client ->
          client.overrideConfiguration(
              settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry()));

  private final Bucket bucket;
  private final S3Client client;

  ObjectWriter(Bucket bucket) {
    this.bucket = bucket;
    this.client = bucket.client();
  }

  /**
   * Never reports success while an attempt has an unknown outcome. That attempt could recreate a
   * staged file after its move, and the file would be published twice.
   */
  void putObject(String key, byte[] content) {
    Map<String, String> writeId = bucket.newWriteId();
    bucket.call(
        "write",
        key,
        () -> {
          try {
            client.putObject(
                bucket
                    .newPut(key, content, content.length)
                    .metadata(writeId)
                    .overrideConfiguration(request -> request.addPlugin(NO_RETRIES))
                    .build(),
                Bucket.toRequestBody(content, content.length));
          } catch (SdkException error) {
            if (!S3Errors.mayStillApply(error)) {
              throw error;
            } else if (!bucket.isWriteApplied(key, writeId)) {
              throw S3Errors.toException("write", bucket.location(), key, error);
            }
          }
          return true;
        });
  }

  /** A delayed attempt is as conditional as the first, so retrying is safe. */
  boolean createIfAbsent(String key, byte[] content) {
    Map<String, String> writeId = bucket.newWriteId();
    AtomicInteger tries = new AtomicInteger();
    return bucket.call(
        "create",
        key,
        () -> {
          try {
            tries.incrementAndGet();
            client.putObject(
                bucket
                    .newPut(key, content, content.length)
                    .metadata(writeId)
                    .ifNoneMatch("*")
                    .build(),
                Bucket.toRequestBody(content, content.length));
            return true;
          } catch (SdkException error) {
            if (S3Errors.getStatus(error) == 412) {
              return tries.get() > 1 && bucket.isWriteApplied(key, writeId);
            } else if (S3Errors.getStatus(error) == 501) {
              throw ConditionalWriteProbe.createRejection(bucket, "If-None-Match on PutObject");
            }
            throw error;
          }
        });
  }

  CopyObjectRequest.Builder newCopy(String source, String target) {
    return CopyObjectRequest.builder()
        .sourceBucket(bucket.getName())
        .sourceKey(source)
        .destinationBucket(bucket.getName())
        .destinationKey(target);
  }

  /**
   * Copies on the server, so that a delayed attempt finds no source. The copy is conditional on the
   * target's ETag, so that one which has already read its source cannot overwrite a later version.
   *
   * @return false if {@code source} does not exist
   */
  boolean copyObject(String source, String target) {
    return bucket.call(
        "copy " + source + " to",
        target,
        () -> {
          String replaced = null;
          for (int attempt = 1; ; attempt++) {
            try {
              client.copyObject(
                  newCopy(source, target)
                      .ifNoneMatch(replaced == null ? "*" : null)
                      .ifMatch(replaced)
                      .build());
              return true;
            } catch (AwsServiceException error) {
              // Stores differ in how they report a missing source, and a 404 can also mean the
              // target.
              if (bucket.headObject(source).isEmpty()) {
                return false;
              } else if (error.statusCode() == 501) {
                throw ConditionalWriteProbe.createRejection(bucket, "conditions on CopyObject");
              } else if ((error.statusCode() == 412 || S3Errors.isMissing(error))
                  && attempt < Bucket.MAX_ATTEMPTS) {
                replaced = bucket.headObject(target).map(HeadObjectResponse::eTag).orElse(null);
              } else {
                throw error;
              }
            }
          }
        });
  }
}
