package dev.giveway.s3;

import dev.giveway.storage.StorageException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;

/**
 * A job's own credential provider, for version 1 or 2 of the AWS SDK. It is called by reflection,
 * because the bundles relocate the SDK and so share none of its types with the job.
 */
record CustomCredentialsProvider(Object provider, Method resolver)
    implements AwsCredentialsProvider {
  static CustomCredentialsProvider load(S3aSettings settings, String listName, String className) {
    Object provider = settings.instantiate(className);
    return new CustomCredentialsProvider(
        provider,
        findGetter(provider, "resolveCredentials", "getCredentials")
            .orElseThrow(() ->
                settings.createRejection(
                    listName, "names " + className + ", which is not an AWS credential provider")));
  }

  @Override
  public AwsCredentials resolveCredentials() {
    try {
      Object credentials = resolver.invoke(provider);
      Optional<String> id = readText(credentials, "accessKeyId", "getAWSAccessKeyId");
      Optional<String> secret = readText(credentials, "secretAccessKey", "getAWSSecretKey");
      Optional<String> token = readText(credentials, "sessionToken", "getSessionToken");
      return token.isPresent()
          ? AwsSessionCredentials.create(id.orElseThrow(), secret.orElseThrow(), token.get())
          : AwsBasicCredentials.create(id.orElseThrow(), secret.orElseThrow());
    } catch (ReflectiveOperationException | RuntimeException e) {
      throw new StorageException(
          "The credential provider %s failed: %s"
              .formatted(
                  provider.getClass().getName(),
                  e instanceof InvocationTargetException ? e.getCause() : e),
          e);
    }
  }

  private static Optional<String> readText(Object target, String... getterNames)
      throws ReflectiveOperationException {
    Optional<Method> getter = findGetter(target, getterNames);
    return getter.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable((String) getter.get().invoke(target));
  }

  private static Optional<Method> findGetter(Object target, String... names) {
    return Stream.of(target.getClass().getMethods())
        .filter(method -> List.of(names).contains(method.getName()))
        .filter(method -> method.getParameterCount() == 0 && method.trySetAccessible())
        .findFirst();
  }
}
