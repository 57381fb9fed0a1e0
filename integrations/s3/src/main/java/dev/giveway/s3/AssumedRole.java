package dev.giveway.s3;

import dev.giveway.storage.StorageException;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.StsClientBuilder;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/** The credentials of the role in {@code fs.s3a.assumed.role.arn}, renewed before they expire. */
record AssumedRole(String arn, StsClient sts, StsAssumeRoleCredentialsProvider provider)
    implements AwsCredentialsProvider, SdkAutoCloseable {
  private static final String ARN = "assumed.role.arn";
  private static final String SESSION_NAME = "assumed.role.session.name";
  private static final String DURATION = "assumed.role.session.duration";
  private static final String POLICY = "assumed.role.policy";
  private static final String EXTERNAL_ID = "assumed.role.external.id";
  private static final String ENDPOINT = "assumed.role.sts.endpoint";
  private static final String REGION = "assumed.role.sts.endpoint.region";

  static final List<String> SETTING_NAMES =
      List.of(ARN, SESSION_NAME, DURATION, POLICY, EXTERNAL_ID, ENDPOINT, REGION);

  private static final Pattern DURATION_SYNTAX = Pattern.compile("(\\d{1,5}) ?([smh]?)");
  private static final Map<String, Integer> UNIT_SECONDS =
      Map.of("", 1, "s", 1, "m", 60, "h", 3600);

  /** {@code source} signs the calls to STS, and is closed with the result. */
  static AssumedRole create(S3aSettings settings, AwsCredentialsProvider source) {
    AssumeRoleRequest request =
        AssumeRoleRequest.builder()
            .roleArn(
                settings
                    .get(ARN)
                    .orElseThrow(() ->
                        settings.createRejection(
                            ARN, "is not set, but the provider assumes a role")))
            .roleSessionName(settings.get(SESSION_NAME).orElse("giveway"))
            .durationSeconds(parseDurationSeconds(settings))
            .policy(settings.get(POLICY).orElse(null))
            .externalId(settings.get(EXTERNAL_ID).orElse(null))
            .build();
    StsClientBuilder builder =
        StsClient.builder()
            .httpClientBuilder(S3Clients.createHttpBuilder())
            .credentialsProvider(source);
    S3aEndpoint.parseUri(settings, ENDPOINT).ifPresent(builder::endpointOverride);
    settings
        .get(REGION)
        .map(Region::of)
        .or(() -> S3aEndpoint.of(settings).region())
        .ifPresent(builder::region);
    StsClient sts = builder.build();
    return new AssumedRole(
        request.roleArn(),
        sts,
        StsAssumeRoleCredentialsProvider.builder().stsClient(sts).refreshRequest(request).build());
  }

  private static int parseDurationSeconds(S3aSettings settings) {
    String text = settings.get(DURATION).orElse("30m");
    Matcher duration = DURATION_SYNTAX.matcher(text);
    if (!duration.matches()) {
      throw settings.createRejection(
          DURATION, "is '" + text + "', which is not a duration such as 30m");
    }
    return Integer.parseInt(duration.group(1)) * UNIT_SECONDS.getOrDefault(duration.group(2), 1);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    try {
      return provider.resolveCredentials();
    } catch (SdkException e) {
      // An SdkException from STS would be misread as one from S3, such as a missing key.
      throw new StorageException("Cannot assume the role " + arn + ": " + e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    provider.close();
    sts.close();
  }
}
