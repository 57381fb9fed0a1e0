package dev.giveway.service;

import dev.giveway.GivewayException;
import dev.giveway.service.internal.publishers.Publishers;
import dev.giveway.service.publishers.Subscription;
import dev.giveway.service.support.Values;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A server's validated settings, with the publishers that they describe. */
public record ServerSettings(Values values, List<Subscription> subscriptions) {
  public static final ServerSettings DEFAULTS = of(Map.of(), Map.of());

  private static final String PUBLISHER = "publisher.";

  /**
   * Reads the keys that {@code giveway serve} takes, such as {@code poll} and {@code
   * publisher.NAME.KEY}.
   *
   * @param variables the environment, from which secrets come
   */
  public static ServerSettings of(Map<String, String> settings, Map<String, String> variables) {
    Map<String, String> own = new TreeMap<>();
    Map<String, Map<String, String>> publishers = new TreeMap<>();
    settings.forEach((key, value) -> {
      String[] parts = key.strip().split("\\.", 3);
      if (!key.strip().toLowerCase(Locale.ROOT).startsWith(PUBLISHER)) {
        own.put(key, value);
      } else if (parts.length < 3) {
        throw GivewayException.refused("'" + key + "' is not of the form publisher.NAME.KEY.");
      } else {
        publishers.computeIfAbsent(parts[1], name -> new TreeMap<>()).put(parts[2], value);
      }
    });
    return new ServerSettings(
        new Values(ServerSetting.ALL, Values.validate(ServerSetting.ALL, "server setting", own)),
        publishers.entrySet().stream()
            .map(
                named -> Publishers.createSubscription(named.getKey(), named.getValue(), variables))
            .toList());
  }

  /** How long a dead server keeps its slots, for opening its coordinator. */
  public Duration coordinatorSession() {
    return values.get(ServerSetting.SESSION);
  }
}
