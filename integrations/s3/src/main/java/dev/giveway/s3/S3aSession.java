package dev.giveway.s3;

import dev.giveway.Environment;
import dev.giveway.internal.storage.JobConfiguration;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.utils.SdkAutoCloseable;

/**
 * Gives each request the credentials and encryption headers of a job's settings. It reads the
 * settings again periodically, since a driver outlives its session tokens. Thread-safe.
 */
final class S3aSession implements AwsCredentialsProvider, ExecutionInterceptor, SdkAutoCloseable {
  static final Duration REFRESH_INTERVAL = Duration.ofSeconds(10);

  private record State(
      List<Object> cacheKey, AwsCredentialsProvider credentials, S3aEncryption encryption) {}

  private final String bucket;
  private final Environment environment;
  private JobConfiguration job;
  private State state;
  private Duration nextRefresh;

  /** Rejects unsupported settings at once. */
  S3aSession(String bucket, JobConfiguration job, Environment environment) {
    this.bucket = bucket;
    this.environment = environment;
    this.job = job;
    this.state = loadState(new S3aSettings(bucket, job), null);
    this.nextRefresh = environment.elapsed().plus(REFRESH_INTERVAL);
  }

  synchronized void reconfigure(JobConfiguration later) {
    job = later;
    nextRefresh = environment.elapsed();
  }

  private synchronized State getState() {
    if (environment.elapsed().compareTo(nextRefresh) >= 0) {
      state = loadState(new S3aSettings(bucket, job), state);
      nextRefresh = environment.elapsed().plus(REFRESH_INTERVAL);
    }
    return state;
  }

  /**
   * Keeps the provider, and so its cached credentials, unless its settings changed. A replaced one
   * is not closed, since a request may be using it; it holds no thread or connection.
   */
  private static State loadState(S3aSettings settings, @Nullable State previous) {
    S3aEncryption encryption = new S3aEncryption(settings);
    S3aCredentials credentials = new S3aCredentials(settings);
    List<Object> cacheKey = credentials.getCacheKey();
    return new State(
        cacheKey,
        previous != null && previous.cacheKey.equals(cacheKey)
            ? previous.credentials
            : credentials.createProvider(),
        encryption);
  }

  @Override
  public AwsCredentials resolveCredentials() {
    return getState().credentials.resolveCredentials();
  }

  @Override
  public SdkHttpRequest modifyHttpRequest(
      Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
    return getState().encryption.addHeaders(context.request(), context.httpRequest());
  }

  @Override
  public synchronized void close() {
    if (state.credentials instanceof SdkAutoCloseable closeable) {
      closeable.close();
    }
  }
}
