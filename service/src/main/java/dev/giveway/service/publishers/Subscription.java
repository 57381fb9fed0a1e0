package dev.giveway.service.publishers;

import dev.giveway.internal.text.Texts;
import dev.giveway.service.events.EventFilter;
import dev.giveway.service.events.Publisher;

/** A publisher, the name under which tables store its cursor, and its event filter. */
public record Subscription(String name, Publisher publisher, EventFilter filter) {
  public Subscription {
    Texts.requireName("publisher", name);
  }
}
