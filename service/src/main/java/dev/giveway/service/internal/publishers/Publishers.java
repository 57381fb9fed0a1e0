package dev.giveway.service.internal.publishers;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.internal.text.Texts;
import dev.giveway.internal.util.Secrets;
import dev.giveway.service.events.EventFilter;
import dev.giveway.service.events.Publisher;
import dev.giveway.service.publishers.PublisherFactory;
import dev.giveway.service.publishers.Subscription;
import dev.giveway.service.support.Values;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Creates a publisher from settings, and keeps its secrets out of every message. */
public final class Publishers {
  static final Setting<Duration> TIMEOUT =
      Setting.duration("timeout", "30s", "100ms", "The timeout for a response.");
  static final Setting<String> URL = createTextSetting("url", "", "Where to connect.");
  static final Setting<String> USER = createTextSetting("user", "", "Who to log in as.");
  static final Setting<String> PASSWORD = createTextSetting("password", "", "The user's password.");

  private static final Setting<String> TYPE =
      createTextSetting("type", "", "The kind of publisher.");
  private static final Setting<String> ENTITIES =
      createTextSetting("entities", "", "Only events of these entities.");
  private static final Setting<String> TYPES =
      createTextSetting("types", "", "Only events of these types.");
  private static final Set<String> SECRET_KEYS = Set.of("password", "token");

  private Publishers() {}

  /**
   * Creates the publisher that settings such as {@code type} and {@code url} describe. A key that
   * ends in {@code -env} names the variable that holds its value.
   */
  public static Subscription createSubscription(
      String name, Map<String, String> settings, Map<String, String> variables) {
    Secrets secrets = new Secrets();
    try {
      Map<String, String> given = resolveSecrets(settings, variables, secrets);
      PublisherFactory factory = findFactory(given.getOrDefault(TYPE.key(), ""));
      List<Setting<?>> group =
          Stream.concat(Stream.of(TYPE, ENTITIES, TYPES), factory.settings().stream()).toList();
      Values values = new Values(group, Values.validate(group, "setting", given));
      Publisher publisher = factory.create(values);
      return new Subscription(
          name,
          batch -> {
            try {
              publisher.publish(batch);
            } catch (Exception e) {
              // The cause is dropped, since a stack trace would print it.
              throw new GivewayException(
                  GivewayException.Code.FAILED, secrets.maskSecrets(describeFailure(e)));
            }
          },
          EventFilter.of(
              Texts.splitList(values.get(ENTITIES)), Texts.splitList(values.get(TYPES))));
    } catch (GivewayException e) {
      throw GivewayException.refused(
          "The publisher " + name + " cannot be used. " + secrets.maskSecrets(describeFailure(e)));
    }
  }

  static Setting<String> createTextSetting(String key, String defaultValue, String description) {
    return new Setting<>(key, defaultValue, text -> text, description);
  }

  static String getRequired(Values values, Setting<String> setting) {
    if (values.get(setting).isEmpty()) {
      throw GivewayException.refused("It needs the setting " + setting.key() + ".");
    }
    return values.get(setting);
  }

  private static Map<String, String> resolveSecrets(
      Map<String, String> settings, Map<String, String> variables, Secrets secrets) {
    Map<String, String> given = new TreeMap<>();
    settings.forEach((rawKey, text) -> {
      String key = rawKey.strip().toLowerCase(Locale.ROOT);
      String value = text.strip();
      if (key.endsWith(Secrets.VARIABLE_SUFFIX)) {
        value = secrets.readVariable(key, value, variables);
        key = key.substring(0, key.length() - Secrets.VARIABLE_SUFFIX.length());
        if (key.equals(URL.key())) {
          secrets.addUrlParts(value);
        }
      } else if (SECRET_KEYS.contains(key) || (key.equals(URL.key()) && Secrets.isInUrl(value))) {
        throw GivewayException.refused(
            "Its "
                + key
                + " holds a secret. Put it in an environment variable, and name that in "
                + key
                + Secrets.VARIABLE_SUFFIX
                + ".");
      }
      if (given.put(key, value) != null) {
        throw GivewayException.refused("The setting " + key + " is given twice.");
      }
    });
    return given;
  }

  private static PublisherFactory findFactory(String type) {
    Map<String, PublisherFactory> factories = new TreeMap<>();
    ServiceLoader.load(PublisherFactory.class, PublisherFactory.class.getClassLoader())
        .forEach(factory -> factories.put(factory.type(), factory));
    PublisherFactory factory = factories.get(type.toLowerCase(Locale.ROOT));
    if (factory == null) {
      throw GivewayException.refused(
          "Its type must be one of " + String.join(", ", factories.keySet()) + ".");
    }
    return factory;
  }

  private static String describeFailure(Exception failure) {
    return failure instanceof GivewayException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }
}
