package dev.giveway.s3;

import dev.giveway.GivewayException;
import dev.giveway.internal.storage.JobConfiguration;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The settings of Hadoop's S3A for one bucket. Names are given without {@code fs.s3a.}, and a
 * per-bucket value overrides the global one.
 */
final class S3aSettings {
  private static final String PREFIX = "fs.s3a.";

  private final String bucket;
  private final JobConfiguration job;
  private final Function<String, Optional<String>> secrets;

  /** Opens the job's credential stores, if it has any. */
  S3aSettings(String bucket, JobConfiguration job) {
    this.bucket = bucket;
    this.job = job;
    this.secrets = job.openSecrets(get("security.credential.provider.path").stream().toList());
  }

  Optional<String> get(String name) {
    return job.apply(getBucketPrefix() + name).or(() -> job.apply(PREFIX + name));
  }

  boolean isEnabled(String name, boolean defaultValue) {
    return get(name).map(Boolean::parseBoolean).orElse(defaultValue);
  }

  /**
   * Looks in the credential stores too. As in S3A, a per-bucket value under any of the {@code
   * names} comes before every global value.
   */
  Optional<String> getSecret(String... names) {
    return Stream.concat(
            Stream.of(names)
                .flatMap(
                    name -> Stream.of(getBucketPrefix() + PREFIX + name, getBucketPrefix() + name)),
            Stream.of(names).map(name -> PREFIX + name))
        .flatMap(key -> secrets.apply(key).stream())
        .findFirst();
  }

  /** Splits a comma-separated value. */
  List<String> getList(String name) {
    return get(name).stream()
        .flatMap(text -> Stream.of(text.split(",")))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  Object instantiate(String className) {
    return job.instantiate(className, URI.create("s3a://" + bucket));
  }

  /** An error for a setting that Giveway cannot apply. {@code problem} must hold no secret. */
  GivewayException createRejection(String name, String problem) {
    return GivewayException.refused(
        "Cannot use the bucket '%s': %s%s %s.".formatted(bucket, PREFIX, name, problem));
  }

  private String getBucketPrefix() {
    return PREFIX + "bucket." + bucket + ".";
  }
}
