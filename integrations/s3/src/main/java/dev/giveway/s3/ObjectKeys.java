package dev.giveway.s3;

import dev.giveway.storage.StorageException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.services.s3.model.Delete;
import software.amazon.awssdk.services.s3.model.DeleteObjectResponse;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Lists and deletes a bucket's keys, a page at a time. */
final class ObjectKeys {
  private static final int BATCH = 1000;

  private final Bucket bucket;

  ObjectKeys(Bucket bucket) {
    this.bucket = bucket;
  }

  /**
   * Passes every page to {@code pages}, or throws. With a {@code delimiter}, deeper keys are
   * returned as common prefixes. Directory buckets require that {@code prefix} is empty or ends in
   * a slash.
   */
  void listPages(String prefix, @Nullable String delimiter, Consumer<ListObjectsV2Response> pages) {
    // SeaweedFS echoes the prefix unencoded, and the SDK then fails to decode one with a percent
    // sign.
    EncodingType encoding = prefix.contains("%") ? null : EncodingType.URL;
    String token = null;
    while (true) {
      ListObjectsV2Request request =
          ListObjectsV2Request.builder()
              .bucket(bucket.getName())
              .prefix(prefix)
              .delimiter(delimiter)
              .encodingType(encoding)
              .continuationToken(token)
              .build();
      ListObjectsV2Response page = bucket.call("list", prefix, () -> fetchPage(request));
      pages.accept(page);
      if (!page.isTruncated()) {
        return;
      }
      token = page.nextContinuationToken();
    }
  }

  private ListObjectsV2Response fetchPage(ListObjectsV2Request request) {
    ListObjectsV2Response page = bucket.client().listObjectsV2(request);
    String next = Objects.toString(page.nextContinuationToken(), "");
    if (page.isTruncated() == null
        || (page.isTruncated() && (next.isEmpty() || next.equals(request.continuationToken())))) {
      throw SdkClientException.create(
          "the listing has no IsTruncated flag or no new continuation token");
    }
    return page;
  }

  /** Returns whether the store created a delete marker, as a versioned bucket does. */
  boolean deleteObject(String key) {
    return bucket
        .callIfPresent(
            "delete",
            key,
            () -> bucket.client().deleteObject(delete -> delete.bucket(bucket.getName()).key(key)))
        .map(DeleteObjectResponse::deleteMarker)
        .orElse(false);
  }

  /**
   * Deletes every key with {@code prefix}, then their directory markers, deepest first. A store
   * with real directories lists an empty one until its marker is deleted.
   */
  void deleteTree(String prefix) {
    listPages(
        prefix,
        null,
        page -> {
          NavigableSet<String> keys = new TreeSet<>(Set.of(prefix));
          for (S3Object object : page.contents()) {
            String key = object.key();
            keys.add(key);
            for (int slash = key.indexOf('/', prefix.length());
                slash >= 0;
                slash = key.indexOf('/', slash + 1)) {
              keys.add(key.substring(0, slash + 1));
            }
          }
          deleteAll(List.copyOf(keys.descendingSet()));
        });
  }

  void deleteAll(List<String> keys) {
    deleteObjects(keys.stream().map(key -> ObjectIdentifier.builder().key(key).build()).toList());
  }

  /** Deletes keys, or permanently those of their versions that are named. */
  void deleteObjects(List<ObjectIdentifier> objects) {
    for (int start = 0; start < objects.size(); start += BATCH) {
      List<ObjectIdentifier> remaining =
          new ArrayList<>(objects.subList(start, Math.min(objects.size(), start + BATCH)));
      bucket.call("delete", remaining.get(0).key(), () -> deleteBatch(remaining));
    }
  }

  /**
   * A batch returns 200 even when keys fail. Those with a transient error stay in {@code
   * remaining}.
   */
  private boolean deleteBatch(List<ObjectIdentifier> remaining) {
    Delete batch = Delete.builder().quiet(true).objects(remaining).build();
    List<S3Error> errors =
        bucket
            .client()
            .deleteObjects(delete -> delete.bucket(bucket.getName()).delete(batch))
            .errors()
            .stream()
            .filter(
                error -> !"NoSuchKey".equals(error.code()) && !"NoSuchVersion".equals(error.code()))
            .toList();
    if (errors.isEmpty()) {
      return true;
    }
    for (S3Error error : errors) {
      if (error.key() == null || !S3Errors.isTransientCode(String.valueOf(error.code()))) {
        throw new StorageException(
            "Could not delete "
                + bucket.location().toUri(String.valueOf(error.key()))
                + ": "
                + error.code()
                + ": "
                + error.message()
                + ". Check that s3:DeleteObject is allowed and that the object is not locked.",
            S3Exception.builder()
                .awsErrorDetails(AwsErrorDetails.builder().errorCode(error.code()).build())
                .build());
      }
    }
    Set<String> failedKeys = errors.stream().map(S3Error::key).collect(Collectors.toSet());
    remaining.removeIf(object -> !failedKeys.contains(object.key()));
    throw SdkClientException.create(
        "DeleteObjects failed for "
            + remaining.size()
            + " of the batch's files: "
            + errors.get(0).code());
  }
}
