package dev.giveway.service;

import dev.giveway.service.events.Event;

/**
 * Receives the events of a server's tables from its start on, whichever process caused them. Unlike
 * a publisher it gets each at most once. Calls for one table are in order; they must not block.
 */
@FunctionalInterface
public interface EventListener {
  void on(Event event);
}
