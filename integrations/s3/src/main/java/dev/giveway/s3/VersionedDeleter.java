package dev.giveway.s3;

import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.storage.HiddenFiles;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;

/**
 * Deletes files. On a versioned bucket it deletes coordination files by version, since their delete
 * markers would accumulate and slow down each listing. Data and timeline files keep their versions.
 * Thread-safe.
 */
final class VersionedDeleter {
  private static final List<StoragePath> COORDINATION_DIRECTORIES =
      Stream.of(
              TablePaths.LOCK,
              TablePaths.STAGING,
              TablePaths.HEARTBEATS,
              TablePaths.MARKERS,
              TablePaths.CANCEL_REQUESTS,
              TablePaths.CANCELLED,
              TablePaths.SCRATCH)
          .flatMap(path -> Stream.of(path, TablePaths.METADATA_TABLE.resolve(path.value())))
          .toList();

  /** Bounds the memory of one purge. The next purge continues with the remaining keys. */
  private static final int MAX_PAGES = 100;

  private final Bucket bucket;
  private final ObjectKeys keys;

  /** Set by the first delete marker, which costs no request and no permission. */
  private volatile boolean versioned;

  private volatile boolean purgeDenied;

  private record Version(ObjectIdentifier id, boolean latest, boolean deleteMarker) {
    Version(String key, String versionId, Boolean latest, boolean deleteMarker) {
      this(
          ObjectIdentifier.builder().key(key).versionId(versionId).build(),
          Boolean.TRUE.equals(latest),
          deleteMarker);
    }
  }

  VersionedDeleter(Bucket bucket, ObjectKeys keys) {
    this.bucket = bucket;
    this.keys = keys;
  }

  boolean isVersioned() {
    return versioned;
  }

  void deleteFile(StoragePath file) {
    String key = bucket.location().toKey(file);
    BiPredicate<String, List<Version>> isFile = (other, versions) -> other.equals(key);
    if (!(shouldPurge(file) && purgeKeys(key, isFile)) && keys.deleteObject(key)) {
      versioned = true;
      if (shouldPurge(file)) {
        purgeKeys(key, isFile.and(VersionedDeleter::isDeleted));
      }
    }
  }

  void deleteFiles(Collection<StoragePath> files) {
    Map<Boolean, List<StoragePath>> byPurge =
        files.stream().collect(Collectors.partitioningBy(this::shouldPurge));
    byPurge.getOrDefault(true, List.of()).forEach(this::deleteFile);
    keys.deleteAll(
        byPurge.getOrDefault(false, List.of()).stream().map(bucket.location()::toKey).toList());
  }

  void deleteDirectory(StoragePath directory) {
    keys.deleteTree(bucket.location().toPrefix(directory));
    purgeDeletedFiles(directory);
  }

  /** Removes the delete markers and old versions of the coordination files below a directory. */
  void purgeDeletedFiles(StoragePath directory) {
    if (shouldPurge(directory)) {
      purgeKeys(bucket.location().toPrefix(directory), VersionedDeleter::isDeleted);
    }
  }

  private boolean shouldPurge(StoragePath path) {
    return versioned
        && !purgeDenied
        && (HiddenFiles.isTemporary(path.name())
            || COORDINATION_DIRECTORIES.stream()
                .anyMatch(directory -> (path + "/").startsWith(directory + "/")));
  }

  private static boolean isDeleted(String key, List<Version> versions) {
    return versions.stream().anyMatch(version -> version.latest() && version.deleteMarker());
  }

  /**
   * Deletes every version of the matching keys, and returns whether it found some and left none.
   */
  private boolean purgeKeys(String prefix, BiPredicate<String, List<Version>> filter) {
    try {
      Map<String, List<Version>> versionsByKey = new TreeMap<>();
      boolean complete = listVersions(prefix, versionsByKey);
      List<ObjectIdentifier> noncurrent = new ArrayList<>();
      List<ObjectIdentifier> remaining = new ArrayList<>();
      versionsByKey.forEach((key, versions) -> {
        if (filter.test(key, versions)) {
          versions.forEach(version ->
              (version.latest() || version.deleteMarker() ? remaining : noncurrent)
                  .add(version.id()));
        }
      });
      // In this order, or a noncurrent version would become the current one again.
      keys.deleteObjects(noncurrent);
      keys.deleteObjects(remaining);
      return complete && !remaining.isEmpty();
    } catch (StorageException e) {
      if (S3Errors.isDeniedOrUnsupported(e) && !purgeDenied) {
        purgeDenied = true;
        LoggerFactory.getLogger(S3Storage.class)
            .warn(
                "Cannot delete object versions under {}, so delete markers accumulate. Allow"
                    + " s3:ListBucketVersions and s3:DeleteObjectVersion or, with Object Lock, add a"
                    + " lifecycle rule that expires noncurrent versions and delete markers.",
                bucket.location().toUri(bucket.location().toKey(TablePaths.META)));
      }
      return false;
    }
  }

  /** Adds only keys whose versions are all listed, and returns whether the listing is complete. */
  private boolean listVersions(String prefix, Map<String, List<Version>> versionsByKey) {
    ListObjectVersionsRequest.Builder request =
        ListObjectVersionsRequest.builder().bucket(bucket.getName()).prefix(prefix);
    for (int pageCount = 1; ; pageCount++) {
      ListObjectVersionsResponse page =
          bucket.call(
              "list the versions of",
              prefix,
              () -> bucket.client().listObjectVersions(request.build()));
      Stream.concat(
              page.versions().stream()
                  .map(object ->
                      new Version(object.key(), object.versionId(), object.isLatest(), false)),
              page.deleteMarkers().stream()
                  .map(marker ->
                      new Version(marker.key(), marker.versionId(), marker.isLatest(), true)))
          .forEach(version ->
              versionsByKey
                  .computeIfAbsent(version.id().key(), key -> new ArrayList<>())
                  .add(version));
      if (Boolean.FALSE.equals(page.isTruncated())) {
        return true;
      } else if (page.nextKeyMarker() == null) {
        versionsByKey.clear();
        return false;
      } else if (pageCount == MAX_PAGES) {
        versionsByKey.remove(page.nextKeyMarker());
        return false;
      }
      request.keyMarker(page.nextKeyMarker()).versionIdMarker(page.nextVersionIdMarker());
    }
  }
}
