package dev.giveway.lock;

import static dev.giveway.internal.util.Secrets.MASK;
import static dev.giveway.internal.util.Secrets.VARIABLE_SUFFIX;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.internal.Internal;
import dev.giveway.internal.util.Secrets;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps secrets out of a stored lock address and out of messages. A parameter {@code key-env=NAME}
 * stands for {@code key} with the value of that environment variable, and {@code
 * scheme://?address-env=NAME} for a whole address.
 */
@Internal
public final class LockSecrets {
  private static final String WHOLE_ADDRESS = "://?address" + VARIABLE_SUFFIX + "=";
  private static final Pattern PARAMETER = Pattern.compile("(?<=[?&])([^?&=]*)=([^&]*)");
  private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Za-z_]\\w*");

  /** A bare {@code key} suffix is left out, since Hudi names its locks by {@code lock_key}. */
  private static final Pattern SECRET_KEY =
      Pattern.compile(
          "(?i)password|passwd|passphrase|pwd|secret|jaas"
              + "|(token|credentials?|signature|(access|account|api|private)[._-]?key)$"
              + "|(^|[._-])(auth|pass|sig)$");

  private final Secrets secrets = new Secrets();
  private final String resolvedAddress;

  /** Reads the variables that {@code address} names, and rejects one that is not set. */
  public LockSecrets(String address, Map<String, String> variables) {
    if (address.matches(".*(://|=)" + Pattern.quote(MASK) + "([?&].*)?")) {
      throw GivewayException.refused(
          "The secret in lock.provider="
              + maskAddress(address)
              + " is masked. "
              + describeRemedy());
    }
    int schemeLength = address.indexOf(':');
    boolean whole = address.startsWith(WHOLE_ADDRESS, schemeLength);
    try {
      resolvedAddress =
          whole
              ? readAddress(address, schemeLength, variables)
              : resolveParameters(address, variables);
    } catch (GivewayException e) {
      throw GivewayException.refused("Cannot use lock.provider. " + e.getMessage());
    }
    String base = resolvedAddress.split("\\?", 2)[0];
    if (Secrets.isInUrl(base)) {
      addSecret(base.substring(schemeLength));
    }
    PARAMETER
        .matcher(resolvedAddress)
        .results()
        .filter(parameter -> isSecret(parameter.group(1), parameter.group(2)))
        .forEach(parameter -> addSecret(parameter.group(2)));
  }

  private String readAddress(String address, int schemeLength, Map<String, String> variables) {
    String name = address.substring(schemeLength + WHOLE_ADDRESS.length());
    String value = secrets.readVariable("address" + VARIABLE_SUFFIX, name, variables);
    String prefix = address.substring(0, schemeLength) + "://";
    if (prefix.equals("hudi://")) {
      throw GivewayException.refused("A hudi:// address must name its provider's class.");
    } else if (!value.startsWith(prefix)) {
      throw GivewayException.refused("The value of " + name + " must start with " + prefix + ".");
    }
    return value;
  }

  private String resolveParameters(String address, Map<String, String> variables) {
    return replaceParameters(
        address,
        (key, value) -> {
          if (!key.endsWith(VARIABLE_SUFFIX)) {
            return key + "=" + value;
          }
          String encoded = URLEncoder.encode(secrets.readVariable(key, value, variables), UTF_8);
          addSecret(encoded);
          return key.substring(0, key.length() - VARIABLE_SUFFIX.length()) + "=" + encoded;
        });
  }

  private void addSecret(String encoded) {
    String value = decode(encoded);
    secrets.addSecret(encoded);
    secrets.addSecret(value);
    if (Secrets.isInUrl(value)) {
      secrets.addUrlParts(value);
      Pattern.compile(":([^:/@]+)@")
          .matcher(value)
          .results()
          .forEach(password -> secrets.addSecret(password.group(1)));
    }
  }

  /** Applies {@code action} to the address with its secrets, and masks them in what it throws. */
  public <T> T applyToAddress(Function<String, T> action) {
    return maskFailure(() -> action.apply(resolvedAddress));
  }

  /** The same lock, with the secrets masked in what it throws. */
  public LockProvider maskFailures(LockProvider lock) {
    return new LockProvider() {
      @Override
      public Lease acquire(Duration timeout) {
        return maskFailure(() -> lock.acquire(timeout));
      }

      @Override
      public void close() {
        lock.close();
      }
    };
  }

  public String maskMessage(String message) {
    return secrets.maskSecrets(message);
  }

  private <T> T maskFailure(Supplier<T> action) {
    try {
      return action.get();
    } catch (RuntimeException e) {
      StringWriter trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      if (secrets.maskSecrets(trace.toString()).equals(trace.toString())) {
        throw e;
      }
      // The cause is dropped, since a stack trace would print it.
      throw e instanceof GivewayException known
          ? new GivewayException(known.code(), secrets.maskSecrets(String.valueOf(e.getMessage())))
          : new GivewayException(GivewayException.Code.FAILED, secrets.maskSecrets(e.toString()));
    }
  }

  /** Rejects an address that would store a secret. */
  public static void requireNoSecret(String address) {
    if (!maskAddress(address).equals(address)) {
      throw GivewayException.refused(
          "lock.provider=%s has a secret, which every reader of the table could see. %s"
              .formatted(maskAddress(address), describeRemedy()));
    }
  }

  public static String describeRemedy() {
    return "Put it in an environment variable, and set lock.provider with KEY-env=VARIABLE in place"
        + " of KEY=SECRET, or to SCHEME://?address-env=VARIABLE for a whole address.";
  }

  /** An address, or text that was meant as one, with its secrets masked. */
  public static String maskAddress(String address) {
    String base = address.split("\\?", 2)[0];
    String parameters =
        replaceParameters(
            address.substring(base.length()),
            (key, value) -> key + "=" + (isSecret(key, value) ? MASK : value));
    return (Secrets.isInUrl(base)
            ? base.replaceFirst("(?s)^([\\w+.:-]+://)?.*", "$1" + MASK)
            : base)
        + parameters;
  }

  /** Whether a parameter or a property holds a secret, and not the name of its variable. */
  public static boolean isSecret(String key, String value) {
    return key.endsWith(VARIABLE_SUFFIX)
        ? !VARIABLE_NAME.matcher(value).matches()
        : !value.isEmpty() && (SECRET_KEY.matcher(key).find() || Secrets.isInUrl(decode(value)));
  }

  private static String replaceParameters(String address, BinaryOperator<String> replacement) {
    return PARAMETER
        .matcher(address)
        .replaceAll(
            match -> Matcher.quoteReplacement(replacement.apply(match.group(1), match.group(2))));
  }

  private static String decode(String value) {
    try {
      return URLDecoder.decode(value, UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return value;
    }
  }
}
