package dev.giveway.service.events;

/** Sends events to a destination. A server calls each publisher from one thread at a time. */
@FunctionalInterface
public interface Publisher {
  /**
   * Returns only once the whole batch is durable at its destination. After any exception, or a
   * crash, the batch is sent again. Give every wait a timeout: while this blocks, the publisher
   * gets nothing else.
   */
  void publish(EventBatch batch) throws Exception;
}
