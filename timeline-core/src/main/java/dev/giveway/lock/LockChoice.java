package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.storage.Storage;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which lock a table uses: one of three words, or an address that a {@link LockFactory} serves. */
public record LockChoice(String value) {
  /** A {@link StorageLeaseLock} in the table's directory. */
  public static final LockChoice STORAGE = new LockChoice("storage");

  /** An {@link InProcessLock}, for a table that only one JVM changes. */
  public static final LockChoice IN_PROCESS = new LockChoice("in-process");

  /** A lock that every process supplies in code. */
  public static final LockChoice CUSTOM = new LockChoice("custom");

  private static final String HUDI = "hudi://";
  private static final Pattern ADDRESS = Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*)(://.+)");

  /** Checks only the form, so that a table can be read without its lock's module. */
  public static LockChoice parse(String text) {
    Matcher address = ADDRESS.matcher(text);
    if (address.matches()) {
      return new LockChoice(address.group(1).toLowerCase(Locale.ROOT) + address.group(2));
    }
    return Stream.of(STORAGE, IN_PROCESS, CUSTOM)
        .filter(choice -> choice.value.equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(() ->
            GivewayException.refused(
                "'"
                    + LockSecrets.maskAddress(text)
                    + "' is not a lock. Write storage, zookeeper://host:port/path, hudi://provider.Class, in-process or custom."));
  }

  /** The class of one of Hudi's own providers, if the address is {@code hudi://class?settings}. */
  public Optional<String> hudiProvider() {
    return value.startsWith(HUDI)
        ? Optional.of(value.substring(HUDI.length()).split("\\?", 2)[0])
        : Optional.empty();
  }

  /** Names one of Hudi's own providers. */
  public static LockChoice ofHudiProvider(String className) {
    return parse(HUDI + className);
  }

  /**
   * Opens an address through the {@link LockFactory} on the class path that serves it. The factory
   * gets each {@code key-env=NAME} as {@code key}, with that environment variable's value.
   */
  public LockProvider openAddress(Storage table, Duration lease, Environment environment) {
    String scheme = value.split(":", 2)[0];
    for (LockFactory factory :
        ServiceLoader.load(LockFactory.class, LockFactory.class.getClassLoader())) {
      if (factory.scheme().equals(scheme)) {
        LockSecrets secrets = new LockSecrets(value, System.getenv());
        return secrets.maskFailures(
            secrets.applyToAddress(address -> factory.open(address, table, lease, environment)));
      }
    }
    throw GivewayException.refused(
        "Nothing on the class path serves the lock "
            + this
            + ". Add "
            + (List.of("zookeeper", "hudi").contains(scheme)
                ? "giveway-" + scheme
                : "a LockFactory for '" + scheme + "'")
            + ", or set lock.provider to storage.");
  }

  /** The value, with any secret masked. */
  @Override
  public String toString() {
    return LockSecrets.maskAddress(value);
  }
}
