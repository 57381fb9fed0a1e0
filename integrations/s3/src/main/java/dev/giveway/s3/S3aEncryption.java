package dev.giveway.s3;

import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import software.amazon.awssdk.core.SdkRequest;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.protocols.jsoncore.JsonWriter;
import software.amazon.awssdk.services.s3.model.CompleteMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.CopyObjectRequest;
import software.amazon.awssdk.services.s3.model.CreateMultipartUploadRequest;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.HeadObjectRequest;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.UploadPartRequest;
import software.amazon.awssdk.utils.Md5Utils;

/** The request headers for the server-side encryption that a job's settings ask for. */
final class S3aEncryption {
  private static final String ALGORITHM = "encryption.algorithm";
  private static final String KEY = "encryption.key";
  private static final String CONTEXT = "encryption.context";
  private static final String HEADER = "x-amz-server-side-encryption";
  private static final int CUSTOMER_KEY_BYTES = 32;

  /** For requests that create an object. */
  private final Map<String, String> creationHeaders = new TreeMap<>();

  /** For every request that reads or writes an object's content or metadata. */
  private final Map<String, String> customerKeyHeaders = new TreeMap<>();

  /** Rejects settings under which S3A would fail, or would encrypt on the client. */
  S3aEncryption(S3aSettings settings) {
    String algorithm = settings.getSecret(ALGORITHM, "server-side-encryption-algorithm").orElse("");
    Optional<String> key = settings.getSecret(KEY, "server-side-encryption.key");
    switch (algorithm.toUpperCase(Locale.ROOT)) {
      case "" -> {}
      case "AES256" -> {
        if (key.isPresent()) {
          throw settings.createRejection(
              KEY, "is set, but the algorithm AES256 (SSE-S3) takes no key");
        }
        creationHeaders.put(HEADER, "AES256");
      }
      case "SSE-KMS" -> addKmsHeaders("aws:kms", key, settings);
      case "DSSE-KMS" -> addKmsHeaders("aws:kms:dsse", key, settings);
      case "SSE-C" -> addCustomerKeyHeaders(key.orElse(""), settings);
      default ->
          throw settings.createRejection(
              ALGORITHM,
              "is '%s'. Only server-side encryption is supported: AES256, SSE-KMS, DSSE-KMS or SSE-C"
                  .formatted(algorithm));
    }
  }

  private void addKmsHeaders(String algorithm, Optional<String> key, S3aSettings settings) {
    creationHeaders.put(HEADER, algorithm);
    key.ifPresent(id -> creationHeaders.put(HEADER + "-aws-kms-key-id", id));
    settings
        .getSecret(CONTEXT)
        .ifPresent(pairs -> {
          JsonWriter json = JsonWriter.create().writeStartObject();
          for (String pair : pairs.split(",", -1)) {
            String[] parts = pair.split("=", 2);
            if (parts.length < 2) {
              throw settings.createRejection(CONTEXT, "has '" + pair + "', which is not key=value");
            }
            json.writeFieldName(parts[0].strip()).writeValue(parts[1].strip());
          }
          creationHeaders.put(
              HEADER + "-context",
              Base64.getEncoder().encodeToString(json.writeEndObject().getBytes()));
        });
  }

  private void addCustomerKeyHeaders(String key, S3aSettings settings) {
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(key);
    } catch (IllegalArgumentException malformed) {
      bytes = new byte[0];
    }
    if (bytes.length != CUSTOMER_KEY_BYTES) {
      throw settings.createRejection(
          KEY, "must be a 256-bit key in Base64 for the algorithm SSE-C");
    }
    customerKeyHeaders.put(HEADER + "-customer-algorithm", "AES256");
    customerKeyHeaders.put(HEADER + "-customer-key", key);
    customerKeyHeaders.put(HEADER + "-customer-key-MD5", Md5Utils.md5AsBase64(bytes));
  }

  /** Adds to {@code http}, before it is signed, the headers that its kind of request takes. */
  SdkHttpRequest addHeaders(SdkRequest request, SdkHttpRequest http) {
    boolean creates =
        request instanceof PutObjectRequest
            || request instanceof CopyObjectRequest
            || request instanceof CreateMultipartUploadRequest;
    SdkHttpRequest.Builder builder = http.toBuilder();
    if (creates) {
      creationHeaders.forEach(builder::putHeader);
    }
    if (creates
        || request instanceof GetObjectRequest
        || request instanceof HeadObjectRequest
        || request instanceof UploadPartRequest
        || request instanceof CompleteMultipartUploadRequest) {
      customerKeyHeaders.forEach(builder::putHeader);
    }
    if (request instanceof CopyObjectRequest) {
      customerKeyHeaders.forEach(
          (name, value) -> builder.putHeader(name.replace("x-amz-", "x-amz-copy-source-"), value));
    }
    return builder.build();
  }
}
