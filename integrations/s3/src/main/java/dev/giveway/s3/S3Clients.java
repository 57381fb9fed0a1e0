package dev.giveway.s3;

import dev.giveway.GivewayException;
import java.time.Duration;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Builds a client from a job's settings, with the SDK's default provider chains as the fallback.
 */
final class S3Clients {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private S3Clients() {}

  static S3Client fromSettings(S3aEndpoint endpoint, S3aSession session) {
    try {
      S3Client client = endpoint.applyTo(createBuilder(session)).build();
      if (endpoint.pathStyle().isPresent()
          || client.serviceClientConfiguration().endpointOverride().isEmpty()) {
        return client;
      }
      // Few stores other than Amazon's have a host name for each bucket.
      client.close();
      return endpoint.applyTo(createBuilder(session)).forcePathStyle(true).build();
    } catch (RuntimeException e) {
      throw new GivewayException(
          GivewayException.Code.REFUSED,
          String.valueOf(e.getMessage()).startsWith("Unable to load region")
              ? "No AWS region is set. Set AWS_REGION, or put a region in your AWS profile."
              : "The AWS settings are not usable: "
                  + e.getMessage()
                  + ". Check the AWS_ variables and your profile.",
          e);
    }
  }

  static UrlConnectionHttpClient.Builder createHttpBuilder() {
    return UrlConnectionHttpClient.builder().connectionTimeout(CONNECT_TIMEOUT);
  }

  /** Leaves out the newer checksums and encodings, which many other stores reject. */
  @SuppressWarnings("UnnecessaryMethodReference") // It keeps a client from closing the session.
  private static S3ClientBuilder createBuilder(S3aSession session) {
    return S3Client.builder()
        .httpClientBuilder(createHttpBuilder())
        .credentialsProvider((AwsCredentialsProvider) session::resolveCredentials)
        .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
        .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
        .addPlugin(LegacyMd5Plugin.create())
        .serviceConfiguration(s3 -> s3.chunkedEncodingEnabled(false).expectContinueEnabled(false))
        .overrideConfiguration(settings ->
            settings.retryStrategy(AwsRetryStrategy.doNotRetry()).addExecutionInterceptor(session));
  }
}
