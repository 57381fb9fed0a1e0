package dev.giveway.s3;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.storage.HiddenFiles;
import dev.giveway.internal.storage.JobConfiguration;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * A table in an S3 bucket. Before its first change it checks that the store enforces conditional
 * writes and copies, so reading needs no write access.
 */
public final class S3Storage implements Storage {
  /** The suffix of the empty object by which s3n and EMRFS mark a directory. */
  private static final String OLD_DIRECTORY_MARKER = "_$folder$";

  private final S3Location location;
  private final Bucket bucket;

  /** Null if the client is the caller's. */
  private final @Nullable S3aSession session;

  private final ObjectWriter writes;
  private final ObjectKeys keys;
  private final VersionedDeleter deleter;
  private final UploadCleaner uploadCleaner;
  private volatile boolean trusted;
  private volatile @Nullable String ignoredCondition;

  /** Opens an {@code s3://} or {@code s3a://} location through a client that the caller closes. */
  public S3Storage(S3Client client, String location) {
    this(S3Location.parse(location), client, null, Environment.system());
  }

  S3Storage(
      S3Location location, S3Client client, @Nullable S3aSession session, Environment environment) {
    this.location = location;
    this.bucket = new Bucket(client, location, environment);
    this.session = session;
    this.writes = new ObjectWriter(bucket);
    this.keys = new ObjectKeys(bucket);
    this.deleter = new VersionedDeleter(bucket, keys);
    this.uploadCleaner = new UploadCleaner(bucket);
  }

  @Override
  public String location() {
    return location.toUri(location.toKey(StoragePath.ROOT));
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    String key = location.toKey(file);
    return bucket.callIfPresent("read", key, () -> bucket.getObject(key, null).asByteArrayUnsafe());
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    return new RangeChannel(bucket, file);
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    String key = location.toKey(file);
    // The bucket's root has no key and, like any directory here, is not an object.
    return key.isEmpty()
        ? Optional.empty()
        : bucket
            .headObject(key)
            .map(head -> toFileStatus(file, head.contentLength(), head.lastModified()));
  }

  /** Whole seconds, which is all that a HEAD request gives. */
  private static FileStatus toFileStatus(StoragePath file, long bytes, Instant modified) {
    return new FileStatus(file, bytes, modified.truncatedTo(ChronoUnit.SECONDS), false);
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    String prefix = location.toPrefix(directory);
    Map<String, FileStatus> children = new LinkedHashMap<>();
    keys.listPages(
        prefix,
        "/",
        page -> {
          for (S3Object object : page.contents()) {
            String name = object.key().substring(prefix.length());
            if (isPlain(name)
                && !HiddenFiles.isHidden(name)
                && !name.endsWith(OLD_DIRECTORY_MARKER)) {
              children.putIfAbsent(
                  name,
                  toFileStatus(directory.resolve(name), object.size(), object.lastModified()));
            }
          }
          for (CommonPrefix below : page.commonPrefixes()) {
            String name = below.prefix().substring(prefix.length(), below.prefix().length() - 1);
            if (isPlain(name)) {
              children.put(name, new FileStatus(directory.resolve(name), 0, Instant.EPOCH, true));
            }
          }
        });
    return List.copyOf(children.values());
  }

  /** False for the directory's own marker, and for keys that no file system could hold. */
  static boolean isPlain(String name) {
    return !"..".startsWith(name) && !name.contains("/");
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    requireConditionalWrites();
    writes.putObject(location.toKey(file), content);
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    requireConditionalWrites();
    return writes.createIfAbsent(location.toKey(file), content);
  }

  @Override
  public OutputStream create(StoragePath file) {
    requireConditionalWrites();
    return new UploadStream(bucket, location.toKey(file));
  }

  /** Writes the marker that represents an empty directory in Hadoop's S3A. */
  @Override
  public void createFolder(StoragePath directory) {
    requireConditionalWrites();
    writes.putObject(location.toPrefix(directory), new byte[0]);
  }

  @Override
  public boolean move(StoragePath source, StoragePath target) {
    requireConditionalWrites();
    // On a versioned bucket, SeaweedFS takes over ten seconds to fail the copy of a missing source.
    if (deleter.isVersioned() && stat(source).isEmpty()) {
      return false;
    }
    boolean copied = writes.copyObject(location.toKey(source), location.toKey(target));
    if (copied) {
      deleter.deleteFile(source);
    }
    return copied;
  }

  @Override
  public void delete(StoragePath file) {
    requireConditionalWrites();
    deleter.deleteFile(file);
  }

  @Override
  public void deleteAll(Collection<StoragePath> files) {
    if (!files.isEmpty()) {
      requireConditionalWrites();
      deleter.deleteFiles(files);
    }
  }

  @Override
  public void deleteFolder(StoragePath directory) {
    if (directory.isRoot()) {
      throw GivewayException.refused("The root directory of " + location() + " cannot be deleted.");
    }
    requireConditionalWrites();
    deleter.deleteDirectory(directory);
  }

  /**
   * The only temporary objects are probes, in the table's root. It also removes the delete markers
   * of coordination files in {@code directory}.
   */
  @Override
  public int sweepTemporaries(StoragePath directory, Instant before) {
    String root = location.toPrefix(StoragePath.ROOT);
    List<StoragePath> old = new ArrayList<>();
    keys.listPages(
        root,
        "/",
        page -> {
          for (S3Object object : page.contents()) {
            String name = object.key().substring(root.length());
            if (HiddenFiles.isTemporary(name) && object.lastModified().isBefore(before)) {
              old.add(StoragePath.of(name));
            }
          }
        });
    deleteAll(old);
    deleter.purgeDeletedFiles(directory);
    return old.size();
  }

  @Override
  @Internal
  public void abortUploads(Predicate<StoragePath> isAbandoned) {
    uploadCleaner.abortUploads(isAbandoned);
  }

  /** S3 acknowledges a write only once it is durable. */
  @Override
  public void sync(Collection<StoragePath> files) {}

  @Override
  @Internal
  public void reconfigure(Function<String, Optional<String>> hadoop) {
    if (session != null) {
      session.reconfigure(JobConfiguration.of(hadoop));
    }
  }

  @Override
  public void close() {
    if (session != null) {
      bucket.client().close();
      session.close();
    }
  }

  /** Threads that race to the first change each probe, rather than wait on one another's call. */
  private void requireConditionalWrites() {
    if (!trusted && ignoredCondition == null) {
      StoragePath source = StoragePath.of(HiddenFiles.newTemporaryName());
      StoragePath target = StoragePath.of(HiddenFiles.newTemporaryName());
      try {
        new ConditionalWriteProbe(bucket, writes, location.toKey(source), location.toKey(target))
            .findIgnoredCondition()
            .ifPresentOrElse(condition -> ignoredCondition = condition, () -> trusted = true);
      } finally {
        deleteProbe(source);
        deleteProbe(target);
      }
    }
    String condition = ignoredCondition;
    if (condition != null) {
      throw ConditionalWriteProbe.createRejection(bucket, condition);
    }
  }

  private void deleteProbe(StoragePath probe) {
    try {
      deleter.deleteFile(probe);
    } catch (GivewayException e) {
      // A remaining probe is hidden, and this failure must not mask the probe's result.
    }
  }
}
