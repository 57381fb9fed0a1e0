package dev.giveway.s3;

import dev.giveway.Environment;
import dev.giveway.internal.Internal;
import dev.giveway.internal.storage.JobConfiguration;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageProvider;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Serves {@code s3://} and {@code s3a://} with a job's S3A settings, then the AWS SDK's. */
@Internal
public final class S3StorageProvider implements StorageProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("s3", "s3a");
  }

  @Override
  public Storage open(String location) {
    return open(location, key -> Optional.empty());
  }

  @Override
  public Storage open(String location, Function<String, Optional<String>> hadoop) {
    return open(S3Location.parse(location), JobConfiguration.of(hadoop), Environment.system());
  }

  static S3Storage open(S3Location table, JobConfiguration job, Environment environment) {
    S3aEndpoint endpoint = S3aEndpoint.of(new S3aSettings(table.bucket(), job));
    S3aSession session = new S3aSession(table.bucket(), job, environment);
    return new S3Storage(table, S3Clients.fromSettings(endpoint, session), session, environment);
  }
}
