package dev.giveway.internal.util;

import dev.giveway.GivewayException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The secret values of one configuration. A setting whose key ends in {@link #VARIABLE_SUFFIX}
 * names the environment variable that holds its value, so that the value is never stored.
 */
public final class Secrets {
  public static final String VARIABLE_SUFFIX = "-env";
  public static final String MASK = "***";

  private static final int MIN_URL_PART_LENGTH = 6;

  /** Azure's {@code container@account} is no user name. */
  private static final Pattern SECRET_IN_URL =
      Pattern.compile(
          "(?i)(?<!abfss?:|wasbs?:)//[^/?]*@|:[^:/@]+/[^/@]+@"
              + "|(password|passwd|pwd|secret|token|key|sig|signature)=");

  private final List<String> values = new ArrayList<>();

  /** Whether a URL has user information, or a parameter such as {@code password}. */
  public static boolean isInUrl(String url) {
    return SECRET_IN_URL.matcher(url).find();
  }

  /** Reads the variable {@code name}, which the setting {@code key} names, as a secret. */
  public String readVariable(String key, String name, Map<String, String> variables) {
    String value = variables.getOrDefault(name, "").strip();
    if (value.isEmpty()) {
      // The name is not repeated: it can be the secret itself, put here by mistake.
      throw GivewayException.refused("The environment variable that " + key + " names is not set.");
    }
    addSecret(value);
    return value;
  }

  public void addSecret(String value) {
    if (!value.isEmpty()) {
      values.add(value);
      values.sort(Comparator.comparingInt(String::length).reversed());
    }
  }

  /** Adds the parts of a URL, since drivers quote those separately. */
  public void addUrlParts(String url) {
    Stream.of(url.split("[/:@?&;=]"))
        .filter(part -> part.length() >= MIN_URL_PART_LENGTH)
        .forEach(this::addSecret);
  }

  /** Replaces each secret in {@code text} with {@link #MASK}. */
  public String maskSecrets(String text) {
    return values.stream().reduce(text, (masked, secret) -> masked.replace(secret, MASK));
  }
}
