package dev.giveway.format;

import dev.giveway.GivewayException;
import java.util.Locale;

/**
 * Whose jobs cluster a table. Hudi's job rolls back any inflight plan, so the two are exclusive.
 */
public enum ClusteringExecutor {
  GIVEWAY,
  HUDI;

  static ClusteringExecutor parse(String text) {
    if (!text.matches("(?i)giveway|hudi")) {
      throw GivewayException.refused("'" + text + "' is neither giveway nor hudi.");
    }
    return valueOf(text.toUpperCase(Locale.ROOT));
  }
}
