package dev.giveway.s3;

import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.services.s3.model.ListMultipartUploadsRequest;
import software.amazon.awssdk.services.s3.model.ListMultipartUploadsResponse;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.utils.DateUtils;

/** Aborts a table's abandoned multipart uploads, whose parts are invisible but billed. */
final class UploadCleaner {
  /** The longest stall that the journal fences, so no live process holds a file open longer. */
  private static final Duration MAX_UPLOAD_AGE = Duration.ofDays(7);

  private final Bucket bucket;
  private final String root;
  private volatile boolean warned;

  UploadCleaner(Bucket bucket) {
    this.bucket = bucket;
    this.root = bucket.location().toPrefix(StoragePath.ROOT);
  }

  /** A missing permission is logged and not thrown, since the table itself is unaffected. */
  void abortUploads(Predicate<StoragePath> isAbandoned) {
    try {
      findAbandoned(isAbandoned)
          .forEach(upload -> bucket.abortUpload(upload.key(), upload.uploadId()));
    } catch (StorageException e) {
      if (!S3Errors.isDeniedOrUnsupported(e)) {
        throw e;
      } else if (!warned) {
        warned = true;
        LoggerFactory.getLogger(S3Storage.class)
            .warn(
                "Cannot abort the incomplete multipart uploads under {}. Allow"
                    + " s3:ListBucketMultipartUploads and s3:AbortMultipartUpload.",
                bucket.location().toUri(root));
      }
    }
  }

  private List<MultipartUpload> findAbandoned(Predicate<StoragePath> isAbandoned) {
    List<MultipartUpload> abandoned = new ArrayList<>();
    ListMultipartUploadsRequest next =
        ListMultipartUploadsRequest.builder().bucket(bucket.getName()).prefix(root).build();
    while (true) {
      ListMultipartUploadsRequest request = next;
      ListMultipartUploadsResponse page =
          bucket.call(
              "list the uploads of", root, () -> bucket.client().listMultipartUploads(request));
      Instant expiry = getStoreTime(page).map(now -> now.minus(MAX_UPLOAD_AGE)).orElse(Instant.MIN);
      for (MultipartUpload upload : page.uploads()) {
        if (toPath(upload.key())
            .filter(path ->
                (upload.initiated() != null && upload.initiated().isBefore(expiry))
                    || isAbandoned.test(path))
            .isPresent()) {
          abandoned.add(upload);
        }
      }
      next =
          request.toBuilder()
              .keyMarker(page.nextKeyMarker())
              .uploadIdMarker(page.nextUploadIdMarker())
              .build();
      if (!Boolean.TRUE.equals(page.isTruncated()) || next.equals(request)) {
        return abandoned;
      }
    }
  }

  /** This process's own clock may be wrong by more than {@link #MAX_UPLOAD_AGE}. */
  private static Optional<Instant> getStoreTime(ListMultipartUploadsResponse page) {
    return page.sdkHttpResponse().firstMatchingHeader("Date").map(DateUtils::parseRfc822Date);
  }

  /** Empty for a key that cannot be one of the table's files. */
  private Optional<StoragePath> toPath(String key) {
    return Optional.of(key)
        .filter(name -> name.startsWith(root))
        .map(name -> name.substring(root.length()))
        .filter(path -> Stream.of(path.split("/", -1)).allMatch(S3Storage::isPlain))
        .map(StoragePath::of);
  }
}
