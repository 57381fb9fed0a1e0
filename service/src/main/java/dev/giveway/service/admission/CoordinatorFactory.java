package dev.giveway.service.admission;

import java.time.Duration;

/** Serves one scheme of coordinator addresses. It is found through {@code META-INF/services}. */
public interface CoordinatorFactory {
  String scheme();

  /** Rejects a malformed address. */
  Coordinator open(String address, Duration session);
}
