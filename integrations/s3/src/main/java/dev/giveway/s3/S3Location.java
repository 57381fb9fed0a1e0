package dev.giveway.s3;

import dev.giveway.GivewayException;
import dev.giveway.storage.StoragePath;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's location in a bucket. The scheme is preserved, since Hudi stores absolute paths. */
record S3Location(String scheme, String bucket, StoragePath root) {
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(s3a?)://([\\w.-]{1,255})(?:/(.*))?", Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  static S3Location parse(String location) {
    Matcher parts = SYNTAX.matcher(location);
    if (!parts.matches()) {
      // Old Hadoop locations put a secret key before an @, which must not reach a log.
      throw GivewayException.refused(
          "'"
              + location.replaceFirst("(?s)//.*@", "//...@")
              + "' is not an S3 location. Write s3://bucket/path, with no host, port or credentials.");
    }
    String path =
        Objects.requireNonNullElse(parts.group(3), "")
            .replaceAll("/+", "/")
            .replaceAll("^/|/\\z", "");
    return new S3Location(
        parts.group(1).toLowerCase(Locale.ROOT), parts.group(2), StoragePath.of(path));
  }

  /** Amazon reserves these suffixes for directory buckets and their access points. */
  boolean isDirectoryBucket() {
    return bucket.endsWith("--x-s3") || bucket.endsWith("--xa-s3");
  }

  String toKey(StoragePath file) {
    return root.resolve(file.value()).value();
  }

  /** The key prefix of {@code directory}, which is also the key of its marker. */
  String toPrefix(StoragePath directory) {
    String key = toKey(directory);
    return key.isEmpty() ? "" : key + "/";
  }

  String toUri(String key) {
    return scheme + "://" + bucket + (key.isEmpty() ? "" : "/" + key);
  }
}
