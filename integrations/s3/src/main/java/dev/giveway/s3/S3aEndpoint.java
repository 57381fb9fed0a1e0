package dev.giveway.s3;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * A bucket's endpoint according to a job's settings. The SDK resolves the empty values.
 *
 * @param override empty for Amazon's standard endpoints, which the SDK derives from the region
 * @param pathStyle whether the bucket goes in the path; empty if the job names no endpoint
 */
record S3aEndpoint(
    Optional<URI> override, Optional<Region> region, Optional<Boolean> pathStyle, boolean fips) {
  private static final String REGION = "[a-z]{2}(?:-[a-z]+)+-\\d+";
  private static final Pattern AMAZON_HOST =
      Pattern.compile(
          "(?:.*?[.-](?<region>" + REGION + ")|.*?)(?:\\.vpce)?\\.amazonaws\\.com(?:\\.cn)?");
  private static final Pattern STANDARD_HOST =
      Pattern.compile("s3(?:[.-]" + REGION + ")?\\.amazonaws\\.com");

  static S3aEndpoint of(S3aSettings settings) {
    Optional<Region> region = settings.get("endpoint.region").map(Region::of);
    boolean fips = settings.isEnabled("endpoint.fips", false);
    Optional<URI> endpoint = parseUri(settings, "endpoint");
    if (endpoint.isEmpty()) {
      return new S3aEndpoint(endpoint, region, Optional.empty(), fips);
    }
    String host = endpoint.get().getHost().toLowerCase(Locale.ROOT);
    Matcher amazon = AMAZON_HOST.matcher(host);
    if (!amazon.matches()) {
      // Few stores other than Amazon's have a host name for each bucket.
      return new S3aEndpoint(
          endpoint, region.or(() -> Optional.of(Region.US_EAST_1)), Optional.of(true), fips);
    }
    String hostRegion = host.startsWith("s3-external-1.") ? "us-east-1" : amazon.group("region");
    return new S3aEndpoint(
        STANDARD_HOST.matcher(host).matches() ? Optional.empty() : endpoint,
        region.or(() -> Optional.ofNullable(hostRegion).map(Region::of)),
        Optional.of(settings.isEnabled("path.style.access", false)),
        fips);
  }

  /** Parses a setting that holds a URL, or a host with an optional port. */
  static Optional<URI> parseUri(S3aSettings settings, String name) {
    String scheme = settings.isEnabled("connection.ssl.enabled", true) ? "https://" : "http://";
    return settings
        .get(name)
        .map(text -> {
          try {
            URI uri = new URI(text.contains("://") ? text : scheme + text).parseServerAuthority();
            if (uri.getHost() == null) {
              throw new URISyntaxException(text, "No host");
            }
            return uri;
          } catch (URISyntaxException e) {
            throw settings.createRejection(name, "is '" + text + "', which is not a host or a URL");
          }
        });
  }

  S3ClientBuilder applyTo(S3ClientBuilder client) {
    override.ifPresent(client::endpointOverride);
    region.ifPresent(client::region);
    pathStyle.ifPresent(client::forcePathStyle);
    return fips ? client.fipsEnabled(true) : client;
  }
}
