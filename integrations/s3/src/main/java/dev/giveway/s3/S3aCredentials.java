package dev.giveway.s3;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProviderChain;
import software.amazon.awssdk.auth.credentials.AwsSessionCredentials;
import software.amazon.awssdk.auth.credentials.ContainerCredentialsProvider;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.auth.credentials.EnvironmentVariableCredentialsProvider;
import software.amazon.awssdk.auth.credentials.InstanceProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.auth.credentials.SystemPropertyCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;
import software.amazon.awssdk.profiles.ProfileFile;

/**
 * The credential providers that a job's settings name. S3A's and the AWS SDKs' own classes are
 * replaced by their equivalents in this SDK, so they need not be on the class path.
 */
final class S3aCredentials {
  private static final String PROVIDERS = "aws.credentials.provider";
  private static final String ROLE_PROVIDERS = "assumed.role.credentials.provider";
  private static final Pattern BUILT_IN =
      Pattern.compile(
          "(?:org\\.apache\\.hadoop\\.fs\\.s3a|com\\.amazonaws|software\\.amazon\\.awssdk)\\.(?:.*\\.)?(\\w+)");

  /** The list in Hadoop's core-default.xml, which a job has without choosing it. */
  private static final List<String> HADOOP_DEFAULT =
      List.of(
          "TemporaryAWSCredentialsProvider",
          "SimpleAWSCredentialsProvider",
          "EnvironmentVariableCredentialsProvider",
          "IAMInstanceCredentialsProvider");

  private final S3aSettings settings;
  private final Optional<AwsCredentials> keys;
  private final Optional<AwsCredentials> session;

  S3aCredentials(S3aSettings settings) {
    this.settings = settings;
    Optional<String> secret = settings.getSecret("secret.key");
    this.keys =
        settings
            .getSecret("access.key")
            .flatMap(id -> secret.map(value -> AwsBasicCredentials.create(id, value)));
    Optional<String> token = settings.getSecret("session.token");
    this.session =
        keys.flatMap(pair ->
            token.map(value ->
                AwsSessionCredentials.create(pair.accessKeyId(), pair.secretAccessKey(), value)));
  }

  /** A value that is equal for two instances whose providers are interchangeable. */
  List<Object> getCacheKey() {
    return List.of(
        keys,
        session,
        Stream.concat(
                Stream.of(PROVIDERS, ROLE_PROVIDERS, "auth.profile.name", "auth.profile.file"),
                AssumedRole.SETTING_NAMES.stream())
            .map(settings::get)
            .toList());
  }

  /** Builds the chain without contacting anything. The caller closes it if it is closeable. */
  AwsCredentialsProvider createProvider() {
    settings
        .get("delegation.token.binding")
        .ifPresent(binding -> {
          throw settings.createRejection(
              "delegation.token.binding",
              "is " + binding + ", but delegation tokens are unsupported");
        });
    return createChain(PROVIDERS);
  }

  private AwsCredentialsProvider createChain(String listName) {
    List<String> classNames = settings.getList(listName);
    List<String> builtInNames = classNames.stream().map(S3aCredentials::getBuiltInName).toList();
    if (classNames.isEmpty() || builtInNames.equals(HADOOP_DEFAULT)) {
      return wrapStatic(session.or(() -> keys)).stream()
          .findFirst()
          .orElseGet(() -> DefaultCredentialsProvider.builder().build());
    }
    List<AwsCredentialsProvider> providers = new ArrayList<>();
    classNames.forEach(className -> providers.addAll(createProviders(listName, className)));
    if (providers.isEmpty()) {
      throw settings.createRejection(
          listName,
          "is "
              + classNames
              + ", but fs.s3a.access.key, fs.s3a.secret.key or (for temporary credentials) fs.s3a.session.token is not set");
    }
    return providers.size() == 1
        ? providers.get(0)
        : AwsCredentialsProviderChain.builder().credentialsProviders(providers).build();
  }

  /** The simple name of a class of S3A or an AWS SDK; empty for any other class. */
  private static String getBuiltInName(String className) {
    Matcher builtIn = BUILT_IN.matcher(className);
    return builtIn.matches() ? builtIn.group(1) : "";
  }

  private List<AwsCredentialsProvider> createProviders(String listName, String className) {
    return switch (getBuiltInName(className)) {
      case "TemporaryAWSCredentialsProvider" -> wrapStatic(session);
      case "SimpleAWSCredentialsProvider" -> wrapStatic(keys);
      case "AnonymousAWSCredentialsProvider", "AnonymousCredentialsProvider" ->
          List.of(AnonymousCredentialsProvider.create());
      case "EnvironmentVariableCredentialsProvider" ->
          List.of(EnvironmentVariableCredentialsProvider.create());
      case "SystemPropertiesCredentialsProvider", "SystemPropertyCredentialsProvider" ->
          List.of(SystemPropertyCredentialsProvider.create());
      case "ProfileCredentialsProvider" -> List.of(ProfileCredentialsProvider.create());
      case "ProfileAWSCredentialsProvider" -> List.of(createProfileProvider());
      case "WebIdentityTokenCredentialsProvider", "WebIdentityTokenFileCredentialsProvider" ->
          List.of(WebIdentityTokenFileCredentialsProvider.create());
      case "DefaultAWSCredentialsProviderChain", "DefaultCredentialsProvider" ->
          List.of(DefaultCredentialsProvider.builder().build());
      case "ContainerCredentialsProvider" ->
          List.of(ContainerCredentialsProvider.builder().build());
      case "InstanceProfileCredentialsProvider" ->
          List.of(InstanceProfileCredentialsProvider.create());
      case "IAMInstanceCredentialsProvider", "EC2ContainerCredentialsProviderWrapper" ->
          List.of(
              ContainerCredentialsProvider.builder().build(),
              InstanceProfileCredentialsProvider.create());
      case "AssumedRoleCredentialProvider" -> {
        if (listName.equals(ROLE_PROVIDERS)) {
          throw settings.createRejection(listName, "must not contain " + className);
        }
        yield List.of(AssumedRole.create(settings, createChain(ROLE_PROVIDERS)));
      }
      default -> List.of(CustomCredentialsProvider.load(settings, listName, className));
    };
  }

  private AwsCredentialsProvider createProfileProvider() {
    ProfileCredentialsProvider.Builder builder = ProfileCredentialsProvider.builder();
    settings.get("auth.profile.name").ifPresent(builder::profileName);
    settings
        .get("auth.profile.file")
        .ifPresent(path ->
            builder.profileFile(
                file -> file.content(Path.of(path)).type(ProfileFile.Type.CREDENTIALS)));
    return builder.build();
  }

  private static List<AwsCredentialsProvider> wrapStatic(Optional<AwsCredentials> credentials) {
    return credentials.stream()
        .<AwsCredentialsProvider>map(StaticCredentialsProvider::create)
        .toList();
  }
}
