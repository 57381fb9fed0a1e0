package dev.giveway.s3;

import dev.giveway.GivewayException;
import dev.giveway.storage.StorageException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.Set;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.AbortedException;
import software.amazon.awssdk.core.exception.SdkException;

/** Classifies failed S3 requests. */
final class S3Errors {
  private static final Set<Integer> BUSY = Set.of(409, 429, 500, 503);
  private static final Set<Integer> GATEWAY = Set.of(408, 502, 504);
  private static final Set<Integer> DENIED_OR_UNSUPPORTED = Set.of(403, 405, 501);
  private static final Set<String> PASSING_CODES =
      Set.of(
          "InternalError",
          "RequestTimeTooSkewed",
          "RequestTimeout",
          "ServiceUnavailable",
          "SlowDown");

  private S3Errors() {}

  /** The reply's HTTP status, or 0 if there was none. */
  static int getStatus(SdkException error) {
    return error instanceof AwsServiceException reply ? reply.statusCode() : 0;
  }

  static String getErrorCode(SdkException error) {
    return error instanceof AwsServiceException reply && reply.awsErrorDetails() != null
        ? Objects.toString(reply.awsErrorDetails().errorCode(), "")
        : "";
  }

  static boolean isMissing(SdkException error) {
    return getStatus(error) == 404 && !getErrorCode(error).equals("NoSuchBucket");
  }

  /** Whether the same request can succeed later. */
  static boolean isTransient(SdkException error) {
    return error instanceof AwsServiceException
        ? BUSY.contains(getStatus(error))
            || GATEWAY.contains(getStatus(error))
            || isTransientCode(getErrorCode(error))
        : !(error instanceof AbortedException) && !lacksCredentials(error);
  }

  /** Whether the request failed for lack of a permission or of support in the store. */
  static boolean isDeniedOrUnsupported(StorageException failure) {
    return failure.getCause() instanceof SdkException error
        && (DENIED_OR_UNSUPPORTED.contains(getStatus(error))
            || getErrorCode(error).equals("AccessDenied"));
  }

  static boolean isTransientCode(String code) {
    return PASSING_CODES.contains(code);
  }

  /** Whether the request may have been sent, and the store has not responded to it. */
  static boolean mayStillApply(SdkException error) {
    return error instanceof AwsServiceException
        ? GATEWAY.contains(getStatus(error))
        : !(error.getCause() instanceof ConnectException
            || error.getCause() instanceof UnknownHostException
            || lacksCredentials(error));
  }

  static GivewayException toException(
      String action, S3Location location, String key, SdkException error) {
    String what = "Could not " + action + " " + location.toUri(key) + ": ";
    if (getErrorCode(error).equals("NoSuchBucket")) {
      return new GivewayException(
          GivewayException.Code.REFUSED,
          what
              + "the bucket '"
              + location.bucket()
              + "' does not exist. Check its name and the endpoint, or create it.",
          error);
    }
    return new StorageException(what + describeCause(error), error);
  }

  private static String describeCause(SdkException error) {
    String answer = (getStatus(error) + " " + getErrorCode(error)).strip();
    if (lacksCredentials(error)) {
      return "no AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or attach a role.";
    } else if (getStatus(error) == 401 || getStatus(error) == 403) {
      return "access is denied ("
          + answer
          + "). Check the credentials, and that they allow s3:ListBucket and s3:GetObject,"
          + " and for changes s3:PutObject and s3:DeleteObject.";
    } else if (getStatus(error) == 301
        || getErrorCode(error).equals("AuthorizationHeaderMalformed")) {
      return "the bucket is in another region (" + answer + "). Set AWS_REGION to the bucket's.";
    }
    return (getStatus(error) == 0 ? "" : answer + ": ")
        + String.valueOf(error.getMessage()).lines().findFirst().orElse("");
  }

  /** The SDK has no exception type for this. */
  private static boolean lacksCredentials(SdkException error) {
    return String.valueOf(error.getMessage()).startsWith("Unable to load credentials");
  }
}
